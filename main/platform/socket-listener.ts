import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { socketAddress, socketFile } from './socket-address';

/** Listens on the data folder's socket, for its owner only. Gives what to call once the server has closed. */
export async function listenOnSocket(server: Server, dataFolder: string): Promise<() => void> {
  // This process holds the data folder, so a socket file there is left from a crash.
  rmSync(socketFile(dataFolder), { force: true });
  const address = socketAddress(dataFolder);
  await once(server.listen(address.path), 'listening');
  if (process.platform !== 'win32') chmodSync(socketFile(dataFolder), 0o600);
  return address.release;
}
