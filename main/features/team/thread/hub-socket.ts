import { EventEmitter, once } from 'node:events';
import { WebSocket } from 'ws';
import { ReinsError } from '../../../../shared/errors';
import { jsonIn } from '../../../../shared/json';
import { KiB } from '../../../../shared/limits';
import {
  DEVICE_ROUTES,
  type FromDevice,
  type FromHub,
  fromHubSchema,
  WIRE_LIMITS,
} from '../../../../shared/team/wire';
import { dial, PATIENCE_MS, unreachable } from './dial';

/** A long message goes in pieces, so that pings pass between them, and a slow link is not taken for a dead one. */
const PIECE_BYTES = 64 * KiB;
/** With this many messages in hand, no more are read. */
const MOST_UNREAD = 32;
const NORMAL_CLOSURE = 1000;

/** One WebSocket to the hub. Once it has ended, whatever waits on it throws the cause: `REVOKED` if that is final. */
export class HubSocket {
  private readonly unread: FromHub[] = [];
  private readonly news = new EventEmitter<{ news: [] }>();
  private sending = Promise.resolve();
  private failure?: ReinsError;
  private showedLife = true;
  private isLeaving = false;

  private constructor(
    private readonly socket: WebSocket,
    private readonly origin: string,
  ) {
    const noteLife = () => void (this.showedLife = true);
    socket
      .on('upgrade', (response) => socket.once('open', () => response.socket.on('data', noteLife)))
      .on('message', (data) => this.receive(Buffer.isBuffer(data) ? data.toString() : ''))
      .on('error', (error) => this.end(unreachable(origin, error)))
      .on('close', (code) =>
        this.end(
          this.isLeaving && code === NORMAL_CLOSURE
            ? new ReinsError('REVOKED', 'This device has left the team.')
            : unreachable(origin, 'the link was closed'),
        ),
      );
  }

  static async open(origin: string, env: NodeJS.ProcessEnv): Promise<HubSocket> {
    const connection = await dial(origin, env);
    const socket = new WebSocket(new URL(DEVICE_ROUTES.link, origin), {
      createConnection: () => connection,
      handshakeTimeout: PATIENCE_MS,
      maxPayload: WIRE_LIMITS.messageBytes,
      perMessageDeflate: false,
    });
    return new HubSocket(socket, origin);
  }

  /** The next message of one of these types. */
  async next<Type extends FromHub['type']>(...types: Type[]): Promise<Extract<FromHub, { type: Type }>> {
    const isWanted = (message: FromHub): message is Extract<FromHub, { type: Type }> =>
      types.some((type) => type === message.type);
    for (;;) {
      const message = this.unread.find(isWanted);
      if (message) {
        this.unread.splice(this.unread.indexOf(message), 1);
        if (this.socket.isPaused) this.socket.resume();
        return message;
      }
      if (this.failure) throw this.failure;
      await once(this.news, 'news');
    }
  }

  /** Like `next`, for what the hub owes. The link ends if that does not come. */
  async answer<Type extends FromHub['type']>(type: Type, withinMs = PATIENCE_MS) {
    const timer = setTimeout(() => this.end(unreachable(this.origin, 'it did not answer in time')), withinMs);
    return this.next(type).finally(() => clearTimeout(timer));
  }

  /** Messages go in order. It resolves once this one has gone, or the link has ended. */
  send(message: FromDevice | Buffer): Promise<void> {
    const bytes = Buffer.isBuffer(message) ? message : Buffer.from(JSON.stringify(message));
    return (this.sending = this.sending.then(() => this.write(bytes)));
  }

  leave(): Promise<void> {
    this.isLeaving = true;
    return this.send({ type: 'leave' });
  }

  /** Throws if the link has shown no life since the last check, and otherwise asks for a sign of it. */
  check(): void {
    if (!this.showedLife) this.end(unreachable(this.origin, 'the link went silent'));
    if (this.failure) throw this.failure;
    this.showedLife = false;
    this.socket.ping();
  }

  end(cause = new ReinsError('CANCELLED', 'The link was closed.')): void {
    this.failure ??= cause;
    this.socket.terminate();
    this.news.emit('news');
  }

  private async write(bytes: Buffer): Promise<void> {
    for (let from = 0; from < bytes.length && !this.failure; from += PIECE_BYTES) {
      const fin = from + PIECE_BYTES >= bytes.length;
      const piece = bytes.subarray(from, from + PIECE_BYTES);
      await new Promise((written) => this.socket.send(piece, { binary: false, fin }, written));
      // A short message fits the system's buffer on a dead link too.
      if (!fin) this.showedLife = true;
    }
  }

  private receive(text: string): void {
    const message = fromHubSchema.safeParse(jsonIn(text)).data;
    if (!message)
      return this.end(new ReinsError('UNSUPPORTED', 'The hub sent what this version of Reins cannot read.'));
    if (message.type === 'refused')
      return this.end(new ReinsError(message.final ? 'REVOKED' : 'NETWORK_ERROR', message.message));
    if (this.unread.push(message) >= MOST_UNREAD) this.socket.pause();
    this.news.emit('news');
  }
}
