import type { WebSocket } from 'ws';
import type { Clock } from '../../../../shared/clock';
import { jsonIn } from '../../../../shared/json';
import { SECOND } from '../../../../shared/limits';

/** The close code after which a page comes back, and finds its pairing. */
export const GOING_AWAY = 1001;
const HEARTBEAT_MS = 30 * SECOND;

/** What carries one page's messages: a WebSocket, or the browser extension's connection for a tab. */
export interface Channel {
  readonly open: boolean;
  send(message: object): void;
  close(code: number, reason: string): void;
  /** What is not JSON arrives as undefined. */
  onMessage(listener: (message: unknown) => void): void;
  onClose(listener: () => void): void;
}

export function webSocketChannel(socket: WebSocket, clock: Clock): Channel {
  let cancelBeat = () => {};
  const beat = () => {
    let answered = false;
    socket.once('pong', () => (answered = true)).ping();
    cancelBeat = clock.after(HEARTBEAT_MS, () => (answered ? beat() : socket.terminate()));
  };
  beat();
  // `ws` closes the socket itself after an error, with the right code.
  socket.on('error', () => {}).on('close', () => cancelBeat());
  return {
    get open() {
      return socket.readyState === socket.OPEN;
    },
    send: (message) => socket.send(JSON.stringify(message)),
    close(code, reason) {
      cancelBeat();
      socket.close(code, reason);
    },
    onMessage: (listener) =>
      void socket.on('message', (data, binary) =>
        listener(binary || !Buffer.isBuffer(data) ? undefined : jsonIn(data.toString())),
      ),
    onClose: (listener) => void socket.on('close', listener),
  };
}
