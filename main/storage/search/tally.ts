import { MINUTE } from '../../../shared/limits';
import type { Trace } from '../../../shared/trace';
import { measuresOf } from './measures';
import type { Selection, Stretch } from './selection';

/** Every time zone begins its hours on a quarter of a UTC hour. */
export const QUARTER = 15 * MINUTE;

export interface Totals {
  traces: number;
  refusals: number;
  asked: number;
  waitedMs: number;
}

export const noTotals = (): Totals => ({ traces: 0, refusals: 0, asked: 0, waitedMs: 0 });

export function addTotals(sum: Totals, { traces, refusals, asked, waitedMs }: Totals): void {
  sum.traces += traces;
  sum.refusals += refusals;
  sum.asked += asked;
  sum.waitedMs += waitedMs;
}

export function totalsOf(trace: Trace): Totals {
  const { refused, waited } = measuresOf(trace);
  return { traces: 1, refusals: refused, asked: Number(waited > 0), waitedMs: waited };
}

/** A count of ended traces that is kept between questions, so that a live screen counts only what is new. */
export interface Tally {
  /** The last record that has been counted. */
  through: number;
  add(selection: Selection, stretch: Stretch): void;
}

export class Count implements Tally {
  through = 0;
  traces = 0;

  add(selection: Selection, stretch: Stretch): void {
    this.traces += selection.rows<{ traces: number }>('count(*) AS traces', stretch)[0]?.traces ?? 0;
  }
}

export class Figures implements Tally {
  through = 0;
  /** By the time at which each quarter of an hour starts. */
  readonly quarters = new Map<number, Totals>();
  /** For each authority, how many traces are in each bucket. */
  readonly durations = new Map<string, Map<number, number>>();

  add(selection: Selection, stretch: Stretch): void {
    const groups = selection.rows<Totals & { start: number; authority: string; bucket: number | null }>(
      `at - at % ${QUARTER} AS start, authority, bucket, count(*) AS traces,
       total(refused) AS refusals, total(waited > 0) AS asked, total(waited) AS waitedMs`,
      stretch,
      'GROUP BY 1, 2, 3',
    );
    for (const group of groups) {
      const { start, authority, bucket, traces } = group;
      const quarter = this.quarters.get(start) ?? noTotals();
      addTotals(quarter, group);
      this.quarters.set(start, quarter);
      if (bucket === null) continue;
      const buckets = this.durations.get(authority) ?? new Map<number, number>();
      this.durations.set(authority, buckets.set(bucket, (buckets.get(bucket) ?? 0) + traces));
    }
  }
}
