import { MiB } from '../../../shared/limits';

export interface Query {
  sql: string;
  params: (string | number | boolean | null)[];
  write: boolean;
  maxRows: number;
  timeoutMs: number;
}

export interface Rows {
  columns: string[];
  /** Lists rather than objects, since two columns can have one name. */
  rows: unknown[][];
  truncated: boolean;
  /** Of a write. */
  rows_changed?: number;
}

export const MOST_RESULT_BYTES = 2 * MiB;

export const READ_ONLY_ADVICE = 'The statement would write. Send it again with write: true.';

/** Takes rows until there are too many, or they are too large. */
export function withinLimits(source: Iterable<unknown[]>, maxRows: number): Pick<Rows, 'rows' | 'truncated'> {
  const rows: unknown[][] = [];
  let size = 0;
  for (const row of source) {
    const values = row.map(jsonValueOf);
    size += Buffer.byteLength(JSON.stringify(values));
    if (rows.length === maxRows || size > MOST_RESULT_BYTES) return { rows, truncated: true };
    rows.push(values);
  }
  return { rows, truncated: false };
}

/** What JSON would get wrong is given as text: large integers, infinities, and bytes as `\x` and hex. */
function jsonValueOf(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  return Buffer.isBuffer(value) ? `\\x${value.toString('hex')}` : value;
}
