import { sql } from 'kysely';
import type { Db } from '../database/schema';
import { lockOwnChain } from './chains';
import { PARTITIONED } from './tables';

// A record's place is its number in the order of arrival, across all devices. It begins with the month of arrival, which
// names its partition. No device's clock has a say, and a chain's places only rise, so a month holds a stretch of each chain.

export const PLACES_IN_A_MONTH = 1e12;

/** Months are counted from January 2000, in UTC. */
export function monthAt(ms: number): number {
  const date = new Date(ms);
  return (date.getUTCFullYear() - 2000) * 12 + date.getUTCMonth();
}

export const startOfMonth = (month: number) => Date.UTC(2000, month);
export const monthOf = (place: number) => Math.floor(place / PLACES_IN_A_MONTH);
export const partitionOf = (table: (typeof PARTITIONED)[number], month: number) =>
  sql.table(`${table}_${month}`);

/** Gives rising places. Call it with the chains locked. */
export async function takePlaces(trx: Db, count: number, now: number): Promise<number[]> {
  const { rows } = await sql<{ place: number; open: number | null }>`
    SELECT nextval('trail_places') AS place, (SELECT max(month) FROM trail_months) AS open
    FROM generate_series(1, ${count})`.execute(trx);
  const places = rows.map(({ place }) => place);
  const month = Math.max(monthAt(now), monthOf(places.at(-1) ?? 0));
  if (rows.every(({ place, open }) => open !== null && open >= month && monthOf(place) === open))
    return places;
  await openMonth(trx, month);
  return takePlaces(trx, count, now);
}

/** A partition is made apart and then attached, since that holds up neither writers nor readers. */
async function openMonth(trx: Db, wanted: number): Promise<void> {
  await lockOwnChain(trx);
  const latest = await trx
    .selectFrom('trail_months')
    .select('month')
    .orderBy('month', 'desc')
    .executeTakeFirst();
  const month = Math.max(wanted, latest?.month ?? 0);
  if (month !== latest?.month) {
    for (const table of PARTITIONED) {
      const [whole, part] = [sql.table(table), partitionOf(table, month)];
      await sql`CREATE TABLE ${part} (LIKE ${whole})`.execute(trx);
      await sql`ALTER TABLE ${whole} ATTACH PARTITION ${part} FOR VALUES IN (${sql.lit(month)})`.execute(trx);
    }
    // Statistics of the terms would slow the planning of each search, which has only one plan.
    await sql`ALTER TABLE ${partitionOf('trail_index', month)} ALTER terms SET STATISTICS 0`.execute(trx);
    await trx.insertInto('trail_months').values({ month }).execute();
  }
  const first = month * PLACES_IN_A_MONTH;
  await sql`SELECT setval('trail_places', ${first}) FROM trail_places WHERE last_value < ${first}`.execute(
    trx,
  );
}
