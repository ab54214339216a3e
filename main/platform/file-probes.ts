import {
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from 'node:fs';
import { MiB } from '../../shared/limits';
import { onDisk } from './byte-names';

/** Undefined for whatever cannot be reached, such as a path through a file. */
export function statsOf(path: string | Buffer) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The same for whatever a path leads to. */
export function statsOfTarget(path: string | Buffer) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty for whatever cannot be listed. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** It stays the same when a file is moved or written to, and differs for another file in its place. */
export function identityOf(path: string): string | undefined {
  const stats = statsOf(onDisk(path));
  return stats && `${stats.ino}:${stats.birthtimeMs}`;
}

/** The text of a small regular file. Anything else at that path could block, or fill the memory. */
export function smallText(path: string): string | undefined {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size < MiB ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** The first bytes of a file, or undefined if it cannot be read. It does not wait for a pipe. */
export function headOf(path: string | Buffer, length: number): Buffer | undefined {
  try {
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, 0));
    } finally {
      closeSync(file);
    }
  } catch {
    return undefined;
  }
}
