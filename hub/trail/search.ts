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
const TOP_LEVEL = BLOCK_SIZES.length - 1;

/** The block of that level in which a place lies. */
interface Block {
  place: number;
  level: number;
}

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

/** What follows `FROM`, for the rows that match: in one block, or anywhere. */
export function matching(query: Query, block?: Block): RawBuilder<unknown> {
  const terms = (operator: string, list: number[]) => sql`terms ${sql.raw(operator)} ${list}::integer[]`;
  const conditions = [
    // It stands first and by itself, so that the index skips ahead to the block and stops at its end.
    ...(block
      ? [sql`month = ${monthOf(block.place)}`, terms('@>', [blockOf(block.place, block.level).term])]
      : []),
    ...query.flatMap(({ all = [] }) => (all.length > 0 ? terms('@>', all) : [])),
    ...query.flatMap(({ any = [] }) => any.map((list) => terms('&&', list))),
    ...query.map(({ test }) => test),
  ];
  return sql`trail_index WHERE ${sql.join(conditions, sql` AND `)}`;
}

/** The latest matches before a place, latest first. */
export async function latest(db: Db, query: Query, limit: number, before = Infinity): Promise<Found[]> {
  const found: Found[] = [];
  let [level, highest] = [0, TOP_LEVEL];
  for (const { first, last } of (await extents(db)).reverse()) {
    for (let place = Math.min(last, before - 1); place >= first && found.length < limit;) {
      const wanted = limit - found.length;
      const most = Math.max(wanted, DENSE);
      // A search that has gone this far is a long one, so it asks about two blocks at once.
      const ends = [place, ...(level === TOP_LEVEL ? [blockOf(place, level).first - 1] : [])];
      const blocks = ends.filter((end) => end >= first).map((end) => ({ place: end, level }));
      const answers = await Promise.all(
        blocks.map((block) => matchesIn(db, query, block, level ? most + 1 : wanted)),
      );
      for (const rows of answers) {
        if (rows.length > most) {
          highest = level - 1;
          break;
        }
        found.push(...rows.sort((a, b) => b.place - a.place));
        place = blockOf(place, level).first - 1;
      }
      level = Math.min(level + 1, highest);
    }
  }
  return found.slice(0, limit);
}

/** Of the smallest block it gives the latest. Of a larger one it gives any, which spares reading them all. */
async function matchesIn(db: Db, query: Query, block: Block, limit: number): Promise<Found[]> {
  // Adding 0 keeps the index of places out of the plan.
  const statement = sql<Found>`
    SELECT place, chain, seq FROM ${matching(query, block)} AND place + 0 <= ${block.place}
    ${block.level === 0 ? sql`ORDER BY place + 0 DESC` : sql``} LIMIT ${limit}`;
  return (await searching(db, (trx) => statement.execute(trx))).rows;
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
  for (const { first, last } of await extents(db)) {
    for (let place = first; place <= last; place = blockOf(place, level).last + 1) {
      const { rows } = await searching(db, (trx) =>
        sql<Found>`SELECT place, chain, seq FROM ${matching(query, { place, level })} AND place + 0 <= ${last}
          ORDER BY place + 0`.execute(trx),
      );
      yield rows;
    }
  }
}
