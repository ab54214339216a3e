import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../database/schema';
import { monthOf, PLACES_IN_A_MONTH } from './places';
import type { Query } from './query';
import type { IndexRow } from './tables';
import { BLOCK_SIZES, blockOf } from './terms';

// The index finds rows in no order, and at a cost for each. So it is asked about one block of places at a time: a small
// one first, in which a common value fills a page, and then larger ones, across which a rare value costs next to nothing.

export type Found = Pick<IndexRow, 'place' | 'chain' | 'seq'>;

/** The places that one month holds. */
export interface Extent {
  first: number;
  last: number;
}

/** A block with more matches than this is searched in smaller ones. */
const DENSE = 2000;

/** A search has one good plan, which PostgreSQL cannot tell from its statistics. This leaves it no other. */
export function searching<T>(db: Db, work: (trx: Db) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (trx) => {
    await sql`SELECT set_config(name, value, true) FROM (VALUES
      ('enable_seqscan', 'off'), ('jit', 'off'), ('max_parallel_workers_per_gather', '0'), ('work_mem', '16MB')
    ) AS settings (name, value)`.execute(trx);
    return work(trx);
  });
}

/** Oldest first. */
export async function extents(db: Db): Promise<Extent[]> {
  const { rows } = await sql<{ last: number | null }>`
    SELECT (SELECT place FROM trail_index WHERE month = m.month ORDER BY place DESC LIMIT 1) AS last
    FROM trail_months m ORDER BY month`.execute(db);
  return rows.flatMap(({ last }) =>
    last === null ? [] : { first: monthOf(last) * PLACES_IN_A_MONTH, last },
  );
}

/** What follows `FROM`, for the rows that match: in the block of that level around a place, or anywhere. */
export function matching(query: Query, block?: { place: number; level: number }): RawBuilder<unknown> {
  const terms = (operator: string, list: number[]) => sql`terms ${sql.raw(operator)} ${list}::integer[]`;
  const all = query.flatMap((condition) => condition.all ?? []);
  const conditions = [
    // It stands first and by itself, so that the index skips ahead to the block and stops at its end.
    ...(block
      ? [sql`month = ${monthOf(block.place)}`, terms('@>', [blockOf(block.place, block.level).term])]
      : []),
    ...(all.length > 0 ? [terms('@>', all)] : []),
    ...query.flatMap(({ any = [] }) => any.map((list) => terms('&&', list))),
    ...query.map(({ test }) => test),
  ];
  return sql`trail_index WHERE ${sql.join(conditions, sql` AND `)}`;
}

/** The latest matches before a place, latest first. */
export function latest(db: Db, query: Query, limit: number, before = Infinity): Promise<Found[]> {
  return searching(db, async (trx) => {
    const found: Found[] = [];
    let [level, highest] = [0, BLOCK_SIZES.length - 1];
    for (const { first, last } of (await extents(trx)).reverse()) {
      for (let place = Math.min(last, before - 1); place >= first && found.length < limit;) {
        const wanted = limit - found.length;
        const most = Math.max(wanted, DENSE);
        // Adding 0 keeps the index of places out of the plan.
        const { rows } = await sql<Found>`
          SELECT place, chain, seq FROM ${matching(query, { place, level })} AND place + 0 <= ${place}
          ${level === 0 ? sql`ORDER BY place + 0 DESC LIMIT ${wanted}` : sql`LIMIT ${most + 1}`}`.execute(
          trx,
        );
        if (rows.length > most) {
          highest = --level;
          continue;
        }
        found.push(...rows.sort((a, b) => b.place - a.place).slice(0, wanted));
        place = blockOf(place, level).first - 1;
        level = Math.min(level + 1, highest);
      }
    }
    return found;
  });
}

/** The earliest matches after a place, for a query by an id, which few rows have. */
export function earliest(db: Db, query: Query, limit: number, after = 0): Promise<Found[]> {
  return searching(db, async (trx) => {
    const { rows } = await sql<Found>`
      SELECT place, chain, seq FROM ${matching(query)} AND place + 0 > ${after}
      ORDER BY place + 0 LIMIT ${limit}`.execute(trx);
    return rows;
  });
}

/** Every match that is there now, oldest first, a block at a time. It holds no connection in between. */
export async function* everyMatch(db: Db, query: Query): AsyncGenerator<Found[]> {
  const level = 1;
  for (const { first, last } of await searching(db, extents)) {
    for (let place = first; place <= last; place = blockOf(place, level).last + 1) {
      const { rows } = await searching(db, (trx) =>
        sql<Found>`SELECT place, chain, seq FROM ${matching(query, { place, level })} AND place + 0 <= ${last}
          ORDER BY place + 0`.execute(trx),
      );
      yield rows;
    }
  }
}
