import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Overview } from '../../shared/console/traces';
import { MINUTE } from '../../shared/limits';
import type { Period } from '../../shared/trace-filter';
import { overviewOf } from '../../main/storage/search/overview';
import { addTotals, Figures, noTotals, QUARTER, type Totals } from '../../main/storage/search/tally';
import type { Db } from '../database/schema';
import { ENDED, OPEN, type Query } from './query';
import { extents, matching, searching } from './search';
import { BLOCK_SIZES, blockOf } from './terms';

/** Transactions commit out of order, so the latest places can still be filled in. */
const UNSETTLED_PLACES = 2 ** 15;
const KEPT = { maxSize: 200_000, ttl: 10 * MINUTE };

/** The totals of a quarter of an hour, or else the count of an authority's bucket of durations. */
interface Group extends Totals {
  start: number | null;
  authority: string | null;
  bucket: number | null;
}

/** Adds up every trace that matches. The sums of settled blocks are kept, so that a live screen counts only what is new. */
export class Overviews {
  private readonly kept = new LRUCache<string, Group[]>({
    ...KEPT,
    sizeCalculation: ({ length }) => length + 10,
  });

  constructor(private readonly db: Db) {}

  async of(query: Query, period: Period, zone: string): Promise<Omit<Overview, 'gaps'>> {
    const figures = new Figures();
    const months = await extents(this.db);
    const settled = (months.at(-1)?.last ?? 0) - UNSETTLED_PLACES;
    for (const { first, last } of months) {
      for (let place = first; place <= last;) {
        const isSettled = (_: number, level: number) =>
          blockOf(place, level).first === place && blockOf(place, level).last < settled;
        const largest = BLOCK_SIZES.findLastIndex(isSettled);
        const level = Math.max(largest, 0);
        add(figures, await this.groupsIn(matching([...query, ENDED], { place, level }), largest >= 0));
        place = blockOf(place, level).last + 1;
      }
    }
    add(figures, await this.groupsIn(matching([...query, OPEN]), false));
    return overviewOf(figures, [], period, zone);
  }

  private async groupsIn(source: ReturnType<typeof matching>, keep: boolean): Promise<Group[]> {
    const statement = sql<Group>`
      SELECT start, authority, bucket, count(*) AS traces, count(*) FILTER (WHERE status = 'denied') AS refusals,
        count(*) FILTER (WHERE waited > 0) AS asked, sum(waited) AS "waitedMs"
      FROM (SELECT at - mod(at, ${QUARTER}) AS start, authority, bucket, status, waited FROM ${source}) AS traces
      GROUP BY GROUPING SETS ((start), (authority, bucket))`.compile(this.db);
    const key = JSON.stringify([statement.sql, statement.parameters]);
    const known = this.kept.get(key);
    if (known) return known;
    const { rows } = await searching(this.db, (trx) => trx.executeQuery(statement));
    if (keep) this.kept.set(key, rows);
    return rows;
  }
}

function add({ quarters, durations }: Figures, groups: Group[]): void {
  for (const { start, authority, bucket, ...totals } of groups) {
    if (start !== null) {
      const quarter = quarters.get(start) ?? noTotals();
      addTotals(quarter, totals);
      quarters.set(start, quarter);
    } else if (authority !== null && bucket !== null) {
      const buckets = durations.get(authority) ?? new Map<number, number>();
      durations.set(authority, buckets.set(bucket, (buckets.get(bucket) ?? 0) + totals.traces));
    }
  }
}
