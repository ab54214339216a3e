import type { Span } from './span';

/** A shorter value would be found in ordinary text by chance. */
export const SHORTEST_VALUE = 8;
/** A longer value is kept as overlapping pieces. That bounds the work at each place in a text. */
const LONGEST_PIECE = 64;

/** With this many slots for each piece, few places in a text pass a filter by chance. */
const SLOTS_FOR_EACH = 64;
const BASE = 0x01000193;

/**
 * Finds any number of values in one pass over a text, with a rolling hash. It builds no regular expression: an
 * engine refuses one that is too large, with an error that quotes it.
 */
export class KnownValues {
  /** Piece → the name of its value. */
  private readonly names = new Map<string, string>();
  /** For each piece in turn, the hash of its opening and that of the whole. */
  private readonly hashes: number[] = [];
  private openings = new HashFilter(10);
  private wholes = new HashFilter(10);

  get size(): number {
    return this.names.size;
  }

  /** Of two names for one value, the first stays. */
  add(value: string, name: string, forms = formsOf(value)): void {
    const admitted = this.hashes.length;
    for (const piece of piecesOf(forms)) {
      if (this.names.has(piece)) continue;
      this.names.set(piece, name);
      this.hashes.push(hashOf(piece.slice(0, SHORTEST_VALUE), roll), hashOf(piece, extend));
    }
    if (this.size * SLOTS_FOR_EACH <= 2 ** this.wholes.bits) return this.admitFrom(admitted);
    const bits = Math.ceil(Math.log2(this.size * SLOTS_FOR_EACH)) + 2;
    [this.openings, this.wholes] = [new HashFilter(bits), new HashFilter(bits)];
    this.admitFrom(0);
  }

  delete(value: string): void {
    for (const piece of piecesOf(formsOf(value))) this.names.delete(piece);
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    if (this.names.size === 0) return spans;
    const { openings } = this;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const start = at + 1 - SHORTEST_VALUE;
      const span = openings.mayHave(hash) && start >= 0 && this.longestAt(text, start);
      if (span) spans.push(span);
    }
    return spans;
  }

  /** How many characters of a value the text ends in, if it lacks the rest. Fewer than `SHORTEST_VALUE` count as none. */
  begunAtEndOf(text: string): number {
    for (let length = Math.min(text.length, LONGEST_PIECE - 1); length >= SHORTEST_VALUE; length--) {
      const ending = text.slice(-length);
      if (!this.openings.mayHave(hashOf(ending.slice(0, SHORTEST_VALUE), roll))) continue;
      for (const piece of this.names.keys())
        if (piece.length > length && piece.startsWith(ending)) return length;
    }
    return 0;
  }

  private admitFrom(first: number): void {
    for (let at = first; at < this.hashes.length; at += 2) {
      this.openings.add(this.hashes[at] ?? 0);
      this.wholes.add(this.hashes[at + 1] ?? 0);
    }
  }

  private longestAt(text: string, start: number): Span | undefined {
    const last = Math.min(text.length, start + LONGEST_PIECE);
    let found: Span | undefined;
    for (let end = start + 1, hash = 0; end <= last; end++) {
      hash = extend(hash, text.charCodeAt(end - 1));
      const name = this.wholes.mayHave(hash) ? this.names.get(text.slice(start, end)) : undefined;
      if (name !== undefined) found = { start, end, name };
    }
    return found;
  }
}

/** It can say yes by chance, and never says no wrongly. */
class HashFilter {
  private readonly slots: Uint8Array;

  /** It has two to the power of `bits` slots. */
  constructor(readonly bits: number) {
    this.slots = new Uint8Array(2 ** bits / 8);
  }

  add(hash: number): void {
    const slot = this.slotOf(hash);
    this.slots[slot >>> 3] = (this.slots[slot >>> 3] ?? 0) | (1 << (slot & 7));
  }

  mayHave(hash: number): boolean {
    const slot = this.slotOf(hash);
    return ((this.slots[slot >>> 3] ?? 0) & (1 << (slot & 7))) !== 0;
  }

  private slotOf(hash: number): number {
    return Math.imul(hash, 0x9e3779b1) >>> (32 - this.bits);
  }
}

const extend = (hash: number, code: number) => (Math.imul(hash, BASE) + code) | 0;
/** A character has been shifted out of it altogether once `SHORTEST_VALUE` more have followed. */
const roll = (hash: number, code: number) => ((hash << (32 / SHORTEST_VALUE)) + code) | 0;

function hashOf(text: string, next: typeof extend): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = next(hash, text.charCodeAt(at));
  return hash;
}

function* piecesOf(forms: Iterable<string>): Generator<string> {
  for (const form of forms) {
    if (form.length < SHORTEST_VALUE) return;
    for (let at = 0; at + LONGEST_PIECE < form.length; at += LONGEST_PIECE - 1)
      yield form.slice(at, at + LONGEST_PIECE);
    yield form.slice(-LONGEST_PIECE);
  }
}

/** The value as it is, and as URLs and the common JSON encoders write it. */
function formsOf(value: string): Iterable<string> {
  if (!/[^\w.-]/.test(value)) return [value];
  const json = JSON.stringify(value).slice(1, -1);
  const url = encodeURIComponent(value.toWellFormed());
  const hex = (character: string) => character.charCodeAt(0).toString(16).padStart(4, '0');
  return new Set([
    value,
    url,
    url.replace(/%../g, (escape) => escape.toLowerCase()),
    new URLSearchParams({ '': value }).toString().slice(1),
    json,
    json.replaceAll('/', '\\/'),
    json.replace(/[^ -~]/g, (character) => `\\u${hex(character)}`),
    json.replace(/[<>&]/g, (character) => `\\u${hex(character)}`),
    json.replace(/[<>&'+`]|[^ -~]/g, (character) => `\\u${hex(character).toUpperCase()}`),
  ]);
}
