// `reins native-host`: what a browser starts for each tab of the extension. It relays to the local socket.
import type { Socket } from 'node:net';
import { endianness } from 'node:os';
import { parseArgs } from 'node:util';
import type { HostMessage } from '../../shared/surface/extension';
import { readLines } from '../base/lines';
import { connectLocally } from '../entries/local/local-client';
import { dataFolder } from '../platform/user-folders';

const RETRY_MS = 1000;
/** Each message is JSON, after its length in this many bytes, in the machine's own order. */
const HEADER = 4;
const ORDER = endianness();

function toBrowser(json: string): void {
  const header = Buffer.alloc(HEADER);
  header[`writeUInt32${ORDER}`](Buffer.byteLength(json));
  process.stdout.write(Buffer.concat([header, Buffer.from(json)]));
}

function fromBrowser(onMessage: (json: string) => void): void {
  let held = Buffer.alloc(0);
  process.stdin.on('data', (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (held.length >= HEADER) {
      const end = HEADER + held[`readUInt32${ORDER}`]();
      if (held.length < end) return;
      onMessage(held.subarray(HEADER, end).toString());
      held = held.subarray(end);
    }
  });
}

export function nativeHost(args: string[]): void {
  const { values } = parseArgs({ args, options: { 'data-dir': { type: 'string' } } });
  const folder = dataFolder(values['data-dir'], process.env);
  let socket: Socket | undefined;
  let isDown = false;
  const retry = () => {
    if (!isDown) toBrowser(JSON.stringify({ type: 'down' } satisfies HostMessage));
    isDown = true;
    setTimeout(connect, RETRY_MS);
  };
  const connect = () => {
    try {
      socket = connectLocally(folder, { speaks: 'tab', client: 'extension' });
    } catch {
      return retry();
    }
    socket
      .on('connect', () => (isDown = false))
      .on('error', () => {})
      .on('close', retry);
    readLines(socket, toBrowser, () => socket?.destroy());
  };
  connect();
  // What was meant for a connection that has ended must not open the next one.
  fromBrowser((json) => isDown || socket?.write(`${json}\n`));
  process.stdin.on('end', () => process.exit(0));
  process.stdout.on('error', () => process.exit(0));
}
