import type { Readable } from 'node:stream';
import { LIMITS } from '../../shared/limits';

/** Splits a stream into lines. One that is over the size of a message is dropped as it arrives. */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  onTooLong: (start: string, end: string) => void,
): void {
  let held: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    for (let from = 0; from < chunk.length;) {
      const newline = chunk.indexOf(0x0a, from);
      const piece = chunk.subarray(from, newline < 0 ? undefined : newline);
      size += piece.length;
      // Of a line that is too long, only the ends are kept: they hold its id.
      held = size > LIMITS.messageBytes ? [...held.slice(0, 1), ...held.slice(-1), piece] : [...held, piece];
      if (newline < 0) return;

      const line = (held.length === 1 ? piece : Buffer.concat(held)).toString();
      const tooLong = size > LIMITS.messageBytes;
      [held, size, from] = [[], 0, newline + 1];
      if (tooLong) onTooLong(line.slice(0, 200), line.slice(-200));
      else if (line.trim() !== '') onLine(line);
    }
  });
}

/** The id of a JSON-RPC message that was too long. Clients put it first or last, so the rest need not be parsed. */
export function idInEnds(start: string, end: string): unknown {
  const id =
    /^\{(?:\s*"jsonrpc":\s*"2.0",)?\s*"id":\s*(\d+|"[^"\\]*")/.exec(start) ??
    /"id":\s*(\d+|"[^"\\]*")\s*\}\s*$/.exec(end);
  return JSON.parse(id?.[1] ?? 'null');
}
