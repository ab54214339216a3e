import { hash } from 'node:crypto';

// The format is that of gitformat-index(5). Git rewrites the file whenever it refreshes file times, so two
// indexes are compared and merged by what they stage, not by their bytes.

/** For each path, the fixed part of each of its entries. A path in a conflict has several. Paths are in Latin-1. */
interface Index {
  hashBytes: number;
  entries: Map<string, Buffer[]>;
}

const TIMES_AND_SIZES = 40;
const MODE_AT = 24;
const EXTENDED = 0x4000;
const NAME_LENGTH = 0x0fff;

/** Undefined if it is damaged, or split or sparse, since those keep some of their entries elsewhere. */
export function parseIndex(bytes: Buffer): Index | undefined {
  if (bytes.length === 0) return { hashBytes: 0, entries: new Map() };
  return parseWith(bytes, 20) ?? parseWith(bytes, 32);
}

function parseWith(bytes: Buffer, hashBytes: number): Index | undefined {
  try {
    if (bytes.toString('latin1', 0, 4) !== 'DIRC') return undefined;
    const [version, count] = [bytes.readUInt32BE(4), bytes.readUInt32BE(8)];
    const entries: Index['entries'] = new Map();
    let [at, path] = [12, ''];
    for (let read = 0; read < count; read++) {
      const start = at;
      const flags = bytes.readUInt16BE(start + TIMES_AND_SIZES + hashBytes);
      at += TIMES_AND_SIZES + hashBytes + (flags & EXTENDED ? 4 : 2);
      const fixed = bytes.subarray(start, at);
      // Version 4 first says how much to drop from the end of the path before.
      let dropped = version === 4 ? -1 : path.length;
      for (let more = version === 4; more; more = bytes.readUInt8(at++) >= 0x80)
        dropped = (dropped + 1) * 0x80 + (bytes.readUInt8(at) & 0x7f);
      const end = bytes.indexOf(0, at);
      path = path.slice(0, path.length - dropped) + bytes.toString('latin1', at, end);
      if (end < 0 || !path || Math.min(path.length, NAME_LENGTH) !== (flags & NAME_LENGTH)) return undefined;
      at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
      entries.set(path, [...(entries.get(path) ?? []), fixed]);
    }
    // An extension whose name starts in lower case must be understood.
    for (; at < bytes.length - hashBytes; at += 8 + bytes.readUInt32BE(at + 4))
      if (bytes.readUInt8(at) >= 0x61) return undefined;
    return at === bytes.length - hashBytes ? { hashBytes, entries } : undefined;
  } catch {
    return undefined;
  }
}

function stagedAt({ entries }: Index, path: string): string | undefined {
  return entries
    .get(path)
    ?.map((fixed) => `${fixed.readUInt32BE(MODE_AT)} ${fixed.toString('latin1', TIMES_AND_SIZES)}`)
    .join();
}

function differing(a: Index, b: Index): string[] {
  return [...new Set([...a.entries.keys(), ...b.entries.keys()])].filter(
    (path) => stagedAt(a, path) !== stagedAt(b, path),
  );
}

/** The paths that two indexes stage differently. Undefined if one cannot be read. */
export function stagedDifferently(a: Buffer, b: Buffer): string[] | undefined {
  const [first, second] = [parseIndex(a), parseIndex(b)];
  return first && second && differing(first, second).map((path) => Buffer.from(path, 'latin1').toString());
}

/** Stages in `ours` what changed from `base` to `theirs`. A path that we have staged anew stays as we staged it. */
export function mergeIndexes(baseBytes: Buffer, ourBytes: Buffer, theirBytes: Buffer): Buffer | undefined {
  const [base, ours, theirs] = [baseBytes, ourBytes, theirBytes].map(parseIndex);
  if (!base || !ours || !theirs) return undefined;
  const paths = differing(base, theirs).filter((path) => stagedAt(ours, path) === stagedAt(base, path));
  if (paths.length === 0) return ourBytes;
  for (const path of paths) {
    const entries = theirs.entries.get(path);
    if (entries) ours.entries.set(path, entries);
    else ours.entries.delete(path);
  }
  return written({ ...ours, hashBytes: ours.hashBytes || theirs.hashBytes });
}

/** In version 3, and with no extensions, which are caches that git makes again. */
function written({ hashBytes, entries }: Index): Buffer {
  const records = [...entries.keys()]
    .sort()
    .flatMap((path) =>
      (entries.get(path) ?? []).map((fixed) =>
        Buffer.concat([fixed, Buffer.from(path, 'latin1')], (fixed.length + path.length + 8) & ~7),
      ),
    );
  const header = Buffer.from('DIRC\0\0\0\x03\0\0\0\0', 'latin1');
  header.writeUInt32BE(records.length, 8);
  const body = Buffer.concat([header, ...records]);
  return Buffer.concat([body, hash(hashBytes === 32 ? 'sha256' : 'sha1', body, 'buffer')]);
}
