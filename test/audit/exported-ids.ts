import { parse as parseCsv } from 'csv-parse/sync';

const linesOf = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const idsOfTraces = (entries) => entries.filter(({ type }) => type === 'trace').map(({ id }) => id);

const READERS = {
  jsonl: (text) => idsOfTraces(linesOf(text)),
  csv: (text) => idsOfTraces(parseCsv(text, { bom: true, columns: true })),
  html: (text) => [...text.matchAll(/<dt>Trace<\/dt><dd>(\w+)/g)].map(([, id]) => id),
  // A whole bundle has several records of one trace.
  bundle: (text) => [
    ...new Set(linesOf(text).flatMap(({ record = '{}' }) => JSON.parse(record).trace?.id ?? [])),
  ],
};

/** The sorted ids of the traces in an export, read as a program of someone else's would read them. */
export const idsIn = (format: string, text: string): string[] => READERS[format](text).sort();
