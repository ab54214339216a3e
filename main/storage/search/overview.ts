import type { Overview } from '../../../shared/console/traces';
import { HOUR } from '../../../shared/limits';
import type { Db } from '../database';
import { durationOf, hourOf } from './indexer';

const MOST_PERIODS = 96;

type Totals = Omit<Overview['periods'][number], 'from' | 'to'>;
const NOTHING: Totals = { traces: 0, refusals: 0, asked: 0, waitedMs: 0 };

/** From the hourly counts, so the ends of the period are rounded out to whole hours. */
export function overviewOf(index: Db, { from, to }: { from?: number; to?: number }): Omit<Overview, 'gaps'> {
  const known = index
    .prepare<[], { first: number | null; last: number }>(
      'SELECT min(hour) AS first, max(hour) AS last FROM hours',
    )
    .get();
  if (!known?.first) return { periods: [], authorities: [] };
  const first = from === undefined ? known.first : hourOf(from);
  const last = to === undefined ? Math.max(known.last, first) : hourOf(to - 1);
  const hours = last - first + 1;
  const step = hours <= MOST_PERIODS ? 1 : 24 * Math.ceil(hours / 24 / MOST_PERIODS);

  const totals = index.prepare<[number, number], Totals>(`
    SELECT total(traces) AS traces, total(refusals) AS refusals, total(asked) AS asked, total(waited) AS waitedMs
    FROM hours WHERE hour >= ? AND hour < ?`);
  const periods = Array.from({ length: Math.max(0, Math.ceil(hours / step)) }, (_, at) => {
    const [start, end] = [first + at * step, Math.min(first + (at + 1) * step, last + 1)];
    return { from: start * HOUR, to: end * HOUR, ...(totals.get(start, end) ?? NOTHING) };
  });

  const counts = index
    .prepare<[number, number], { authority: string; bucket: number; traces: number }>(
      'SELECT authority, bucket, sum(traces) AS traces FROM durations WHERE hour BETWEEN ? AND ? GROUP BY 1, 2 ORDER BY 1, 2',
    )
    .all(first, last);
  const authorities = [...new Set(counts.map(({ authority }) => authority))].map((authority) => {
    const own = counts.filter((count) => count.authority === authority);
    const traces = own.reduce((sum, count) => sum + count.traces, 0);
    const percentile = (share: number) => {
      let seen = 0;
      return durationOf(own.find((count) => (seen += count.traces) >= traces * share)?.bucket ?? 0);
    };
    return { authority, traces, p50Ms: percentile(0.5), p95Ms: percentile(0.95) };
  });
  return { periods, authorities };
}
