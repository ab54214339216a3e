import { authorityOf } from '../../../shared/intent-uri';
import type { Trace } from '../../../shared/trace';
import type { Facet } from '../../../shared/trace-filter';

// The index holds every run of three characters. Padding makes one Chinese character, or two letters, into such a run.
const PAD = '\u{F0000}';
const AFTER_TWO_LETTERS = [
  PAD,
  ...Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at)).filter((c) => c === c.toLowerCase()),
];
const LONGEST_TEXT = 4000;

export function facetsOf({ agent, scope, action, verdict, status, decision }: Trace): Record<Facet, string> {
  return {
    agent,
    scope,
    authority: authorityOf(action),
    verdict: verdict?.effect ?? '',
    status,
    reviewer: decision?.reviewer ?? '',
  };
}

/** What a search looks in: what was done, to which files, and what was said of it. */
export function textOf({ summary, parts, effects, code, message, decision }: Trace): string {
  const commands = summary.endsWith('…') ? (parts ?? []).flatMap(({ fields }) => fields.cmd?.[0] ?? []) : [];
  const paths = (effects?.files ?? []).map(({ path }) => path).filter((path) => !summary.includes(path));
  const pieces = [summary, decision?.comment, code, message?.slice(0, 200), ...commands];
  const commits = (effects?.commits ?? []).map(({ hash }) => hash);
  // A trace lists only so many files and commits, and each of them must be found.
  const text = [pieces.filter(Boolean).join(' ').slice(0, LONGEST_TEXT), ...commits, ...paths].join(' ');
  return ` ${padded(text)} `;
}

/** A run that stands for one combination of facets, so that the text index can intersect with a filter. */
export function facetTerm(id: number): string {
  return String.fromCodePoint(0x100000 + (id % 60_000), 0x100000 + Math.floor(id / 60_000), 0x10fffd);
}

/** What the sieve holds of a trace besides its text: a mark for each value that a filter can ask for. */
export function marksOf(trace: Trace): string[] {
  const values = [
    ...Object.entries(facetsOf(trace)),
    ['scope', trace.workspace],
    ['session', trace.session_id],
  ];
  return values.map(([name, value]) => markOf(name, value));
}

/** Stands for a condition of a filter. It is one run, and so takes up one row of the sieve. */
export function markOf(name = '', value = ''): string {
  const condition = `${name} ${value}`;
  let sum = 0x811c9dc5;
  for (let at = 0; at < condition.length; at++) sum = Math.imul(sum ^ condition.charCodeAt(at), 0x01000193);
  sum = Math.imul(sum ^ (sum >>> 15), 0x9e3779b1);
  // These characters are for private use, so no trace's text has them.
  return String.fromCharCode(0xe000 + (sum >>> 20), 0xe000 + ((sum >>> 8) & 0xfff));
}

/** A text to look for, among the traces of these facets or among all. */
export interface Reading {
  text: string;
  facets?: number[];
  /** The folder that its paths are relative to. */
  root?: string;
}

/** An FTS5 query for any of the readings, in which everything that was typed is only text. */
export function queryOf(readings: Reading[]): string {
  const anyOf = (terms: string[]) =>
    `(${terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ')})`;
  const runsOf = (word: string) =>
    word.length === 2 ? AFTER_TWO_LETTERS.map((next) => word + next) : [word];
  return readings
    .filter(({ facets }) => facets?.length !== 0)
    .map(({ text, facets }) => {
      const words = wordsOf(text).map((spellings) => spellings.flatMap(runsOf));
      return `(${[...words, ...(facets ? [facets.map(facetTerm)] : [])].map(anyOf).join(' AND ')})`;
    })
    .join(' OR ');
}

/** What the query tests, for one trace's `textOf`. */
export function hasWords(searched: string, text: string): boolean {
  return wordsOf(text).every((spellings) => spellings.some((word) => searched.includes(word)));
}

export const isId = (text: string) => /^([0-9a-f]{16}){1,2}$/i.test(text);

/** The spellings of each word: `./a.ts` is also `a.ts`. One letter alone is looked for as a word. */
export function wordsOf(text: string): string[][] {
  return padded(text)
    .split(' ')
    .filter(Boolean)
    .map((word) => {
      const plain = word.replace(/^\.\/(?=.)/, '');
      if (plain.length > 1) return [plain];
      return plain === word ? [` ${word} `] : [` ${plain} `, word];
    });
}

/** The text with each path in `root` made relative to it. Undefined if it has no such path. */
export function relativeTo(root: string, text: string): string | undefined {
  if (!root) return undefined;
  const [whole, start] = [` ${folded(text)} `, ` ${folded(root)}`];
  const relative = whole.replaceAll(`${start}/`, ' ').replaceAll(`${start} `, ' ');
  return relative === whole ? undefined : relative;
}

function folded(text: string): string {
  return text
    .toWellFormed()
    .normalize()
    .toLowerCase()
    .replace(/[\s\p{Cc}\p{Co}]+/gu, ' ');
}

const padded = (text: string) => folded(text).replace(/[^ -~]/gu, `${PAD}${PAD}$&`);
