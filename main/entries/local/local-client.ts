import { connect, type Socket } from 'node:net';
import { socketAddress } from '../../platform/socket-address';
import type { Greeting } from './local-socket';

/** Opens the app's local socket and greets it. Throws, or emits `error`, when the app is not there. */
export function connectLocally(dataFolder: string, greeting: Greeting): Socket {
  const address = socketAddress(dataFolder);
  const socket = connect(address.path).once('close', address.release);
  socket.write(`${JSON.stringify({ ...greeting, parent: process.ppid })}\n`);
  return socket;
}
