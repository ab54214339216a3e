import { hash } from 'node:crypto';
import { monthOf, PLACES_IN_A_MONTH } from './places';

// One inverted index answers every search. Each row of it has a list of numbers, its terms: one for each value that a filter
// can name, one for each run of three bytes in its words, and a few for where and when it lies. Terms only find candidates.
// The row's own columns then decide, so two values with the same term do no harm.

/** Places lie in blocks of three sizes, so that a search can start with the latest few, and go back in long strides. */
export const BLOCK_SIZES = [2 ** 13, 2 ** 16, 2 ** 19];
/** From 35 minutes to 17 years. Any period is covered by a few dozen such spans. */
const SPANS_MS = [21, 24, 27, 30, 33, 36, 39].map((bits) => 2 ** bits);
const END_OF_TIME = 2 ** 42;

/** Runs take the numbers below these, and named values the negative ones. */
const FIRST_SPAN = 2 ** 24;
const FIRST_BLOCK = 2 ** 27;

export const termOf = (name: string, value: string) =>
  Number.parseInt(hash('sha256', `${name}:${value}`).slice(0, 8), 16) | (1 << 31);

/** The same, for as long as it is kept, with each value hashed once. */
export function rememberingTerms(): typeof termOf {
  const known = new Map<string, Map<string, number>>();
  return (name, value) => {
    const values = known.get(name) ?? new Map<string, number>();
    const term = values.get(value) ?? termOf(name, value);
    known.set(name, values.set(value, term));
    return term;
  };
}

/** The block of that level in which a place lies. */
export function blockOf(place: number, level: number): { term: number; first: number; last: number } {
  const [start, size = 1] = [monthOf(place) * PLACES_IN_A_MONTH, BLOCK_SIZES[level]];
  const index = Math.floor((place - start) / size);
  const first = start + index * size;
  return { term: FIRST_BLOCK * (level + 1) + index, first, last: first + size - 1 };
}

const withinTime = (at: number) => Math.min(Math.max(at, 0), END_OF_TIME - 1);
const spanOf = (at: number, level: number) =>
  FIRST_SPAN + level * 2 ** 21 + Math.floor(at / (SPANS_MS[level] ?? 1));

export const termsOfPosition = (place: number, at: number) => [
  ...BLOCK_SIZES.map((_, level) => blockOf(place, level).term),
  ...SPANS_MS.map((_, level) => spanOf(withinTime(at), level)),
];

/** Whatever lies in the period has one of these. */
export function termsOfPeriod(from = 0, to = END_OF_TIME): number[] {
  const [shortest = 1] = SPANS_MS;
  const end = (Math.floor(withinTime(to - 1) / shortest) + 1) * shortest;
  const terms: number[] = [];
  for (let at = Math.floor(withinTime(from) / shortest) * shortest; at < end;) {
    const level = SPANS_MS.findLastIndex((span) => at % span === 0 && at + span <= end);
    terms.push(spanOf(at, level));
    at += SPANS_MS[level] ?? shortest;
  }
  return terms;
}

export function runsIn(text: string): number[] {
  const bytes = Buffer.from(text);
  const runs: number[] = [];
  for (let at = 0; at + 3 <= bytes.length; at++) runs.push(bytes.readUIntBE(at, 3));
  return runs;
}

/** For a word of two bytes. A text ends with a space, so some byte always follows it. */
export function runsStartingWith(word: string): number[] {
  const start = Buffer.from(word).readUInt16BE() << 8;
  const isFirstOfCharacter = (byte: number) =>
    (byte >= 0x20 && byte < 0x7f) || (byte >= 0xc2 && byte <= 0xf4);
  return Array.from({ length: 256 }, (_, byte) => byte)
    .filter(isFirstOfCharacter)
    .map((byte) => start + byte);
}

/** A device's index pads its words with private characters, which this one has no use for. */
export const unpadded = (text: string) => text.replace(/\p{Co}/gu, '');
