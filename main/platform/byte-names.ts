// A name on Linux is any bytes. Node reads one that is not UTF-8 as text that leads to no file, so a walk would pass it
// by. Here each of its bytes past ASCII becomes half a surrogate pair, which no other name has.
import { isUtf8 } from 'node:buffer';
import { type Dirent, readdirSync } from 'node:fs';

const HALF = 0xdc00;
const HALVES = /([\udc80-\udcff])/u;

type Entry = Pick<Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>;

export const hasByteName = (path: string) => HALVES.test(path);

/** The path as Node's file functions need it. */
export function onDisk(path: string): string | Buffer {
  if (!hasByteName(path)) return path;
  return Buffer.concat(
    path
      .split(HALVES)
      .map((piece, at) => (at % 2 ? Buffer.of(piece.charCodeAt(0) - HALF) : Buffer.from(piece))),
  );
}

/** A folder's entries, under names that `onDisk` leads back to them. */
export function exactEntriesIn(folder: string): Entry[] {
  const entries = readdirSync(onDisk(folder), { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes('\uFFFD'))) return entries;
  return readdirSync(onDisk(folder), { withFileTypes: true, encoding: 'buffer' }).map((entry) =>
    Object.assign<Omit<Entry, 'name'>, { name: string }>(entry, { name: textOf(entry.name) }),
  );
}

function textOf(name: Buffer): string {
  if (isUtf8(name)) return name.toString();
  return String.fromCharCode(...Array.from(name, (byte) => (byte < 0x80 ? byte : HALF + byte)));
}
