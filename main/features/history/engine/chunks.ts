import { hash } from 'node:crypto';
import { readSync } from 'node:fs';
import { KiB, MiB } from '../../../../shared/limits';

const SMALLEST = 12 * KiB;
const LARGEST = 64 * KiB;
/** A cut falls where this many of the rolling hash's top bits are zero, which is every 8 KiB on average. */
const CUT_BITS = 13;
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => hash('sha256', `${byte}`, 'buffer').readInt32LE());

/** Cuts by content, as FastCDC does, so that a small change to a large file leaves nearly all its chunks as they were. */
function firstCut(bytes: Buffer): number {
  const end = Math.min(bytes.length, LARGEST);
  for (let at = SMALLEST, rolling = 0; at < end; at++) {
    rolling = ((rolling << 1) + (GEAR[bytes[at] ?? 0] ?? 0)) | 0;
    if (rolling >>> (32 - CUT_BITS) === 0) return at + 1;
  }
  return end;
}

export function* chunksOf(bytes: Buffer): Generator<Buffer> {
  for (let rest = bytes; rest.length > 0;) {
    const cut = firstCut(rest);
    yield rest.subarray(0, cut);
    rest = rest.subarray(cut);
  }
}

/** The same chunks, of the first `size` bytes of an open file, which need not fit in memory. */
export function* chunksIn(descriptor: number, size: number): Generator<Buffer> {
  for (let at = 0; at < size;) {
    const window = Buffer.allocUnsafe(Math.min(size - at, 2 * MiB));
    const length = readSync(descriptor, window, 0, window.length, at);
    const end = at + length;
    if (length < window.length) size = end;
    for (const chunk of chunksOf(window.subarray(0, length))) {
      if (end < size && end - at < LARGEST) break;
      yield chunk;
      at += chunk.length;
    }
  }
}
