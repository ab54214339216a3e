import { authorityOf } from '../../../shared/intent-uri';
import type { Trace } from '../../../shared/trace';
import { type Facet, FACETS, type TraceFilter } from '../../../shared/trace-filter';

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
  const pieces = [summary, decision?.comment, code, message?.slice(0, 200), ...commands, ...paths];
  return ` ${padded(pieces.filter(Boolean).join(' ').slice(0, LONGEST_TEXT))} `;
}

/** A run that stands for one combination of facets, so that the text index can intersect with a filter. */
export function facetTerm(id: number): string {
  return String.fromCodePoint(0x100000 + (id % 60_000), 0x100000 + Math.floor(id / 60_000), 0x10fffd);
}

/** An FTS5 query in which everything that was typed is only text. */
export function queryOf(text: string, facetIds?: number[]): string {
  const anyOf = (terms: string[]) =>
    `(${terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ')})`;
  const words = wordsOf(text).map((word) =>
    anyOf(word.length === 2 ? AFTER_TWO_LETTERS.map((next) => word + next) : [word]),
  );
  return [...words, ...(facetIds ? [anyOf(facetIds.map(facetTerm))] : [])].join(' AND ');
}

export const isId = (text: string) => /^([0-9a-f]{16}){1,2}$/.test(text);

/** The same test as the index makes, for the few traces that have not ended. */
export function matchesFilter(
  trace: Trace,
  { from = -Infinity, to = Infinity, text = '', session, ...wanted }: TraceFilter,
): boolean {
  const [at, facets, searched] = [Date.parse(trace.started_at), facetsOf(trace), textOf(trace)];
  const has = (facet: Facet, value = facets[facet]) =>
    value === facets[facet] || (facet === 'scope' && value === trace.workspace);
  const found = isId(text)
    ? [trace.id, trace.trace_id].includes(text)
    : wordsOf(text).every((word) => searched.includes(word));
  return (
    found &&
    at >= from &&
    at < to &&
    (session === undefined || session === trace.session_id) &&
    FACETS.every((facet) => has(facet, wanted[facet]))
  );
}

/** One letter alone is looked for as a word. */
export function wordsOf(text: string): string[] {
  return padded(text)
    .split(' ')
    .filter(Boolean)
    .map((word) => (word.length === 1 ? ` ${word} ` : word));
}

function padded(text: string): string {
  return text
    .toWellFormed()
    .normalize()
    .toLowerCase()
    .replace(/[\s\p{Cc}\p{Co}]+/gu, ' ')
    .replace(/[^ -~]/gu, `${PAD}${PAD}$&`);
}
