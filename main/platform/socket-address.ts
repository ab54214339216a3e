import { closeSync, existsSync, openSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

const NAME = 'reins.sock';
const LONGEST_SOCKET_PATH = 103;

export const socketFile = (folder: string) => join(folder, NAME);

/** Where the app's local socket is. The data folder is owner-only, and so the socket is too. */
export function socketAddress(folder: string): { path: string; release: () => void } {
  if (process.platform === 'win32') return { path: pipeOf(folder), release() {} };
  const path = socketFile(folder);
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return { path, release() {} };
  if (process.platform !== 'linux') {
    throw new Error(
      `The path of the data folder is too long for a local socket. Choose a shorter --data-dir.`,
    );
  }
  const descriptor = openSync(folder, 'r');
  return { path: `/proc/self/fd/${descriptor}/${NAME}`, release: () => closeSync(descriptor) };
}

/** A pipe is known by its name alone, so that must be the same however the folder is spelled. */
const pipeOf = (folder: string) =>
  join('\\\\?\\pipe', existsSync(folder) ? realpathSync.native(folder) : folder, NAME);
