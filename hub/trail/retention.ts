import { sql } from 'kysely';
import { DAY, HOUR } from '../../shared/limits';
import { startStatement } from '../../shared/team/wire';
import { fingerprintOf } from '../../main/storage/chain/signer';
import type { Db } from '../database/schema';
import type { Needs } from '../services';
import { type Chain, lockOwnChain } from './chains';
import { partitionOf, PLACES_IN_A_MONTH, startOfMonth } from './places';
import { PARTITIONED } from './tables';

type Services = Needs<'db' | 'signer' | 'clock' | 'log' | 'recordEvent' | 'changes'>;

/** Drops each month whose last day is more than so many days ago, now and every hour. Gives what stops it. */
export function keepFor(days: number, services: Services): () => Promise<void> {
  const { clock, log } = services;
  let cancel = () => {};
  let stopped = false;
  async function run(): Promise<void> {
    await dropBefore(clock.now() - days * DAY, services).catch((error: unknown) =>
      log.explain(error, 'dropping old records'),
    );
    if (!stopped) cancel = clock.after(HOUR, () => void (running = run()));
  }
  let running = run();
  return () => {
    stopped = true;
    cancel();
    return running;
  };
}

async function dropBefore(time: number, services: Services): Promise<void> {
  const { db, recordEvent, changes } = services;
  const months = await db.selectFrom('trail_months').select('month').orderBy('month').execute();
  for (const { month } of months.filter(({ month }) => startOfMonth(month + 1) <= time)) {
    await db.transaction().execute(async (trx) => {
      // Everything else waits while this does, so it soon gives up, and is tried again in an hour.
      await sql`SET LOCAL lock_timeout = '5s'`.execute(trx);
      await lockOwnChain(trx);
      const isThere = await trx
        .selectFrom('trail_months')
        .selectAll()
        .where('month', '=', month)
        .executeTakeFirst();
      if (!isThere) return;
      // This opens a later month, if none is open yet.
      const name = new Date(startOfMonth(month)).toISOString().slice(0, 7);
      await recordEvent(
        { kind: 'pruned', summary: `dropped the records that arrived in ${name}`, detail: { month: name } },
        trx,
      );
      await sql`LOCK TABLE ${sql.join(PARTITIONED.map((table) => sql.table(table)))}`.execute(trx);
      await moveStarts(trx, month, services);
      for (const table of PARTITIONED) await sql`DROP TABLE ${partitionOf(table, month)}`.execute(trx);
      await trx
        .deleteFrom('trail_sessions')
        .where('place', '<', (month + 1) * PLACES_IN_A_MONTH)
        .execute();
      await trx.deleteFrom('trail_months').where('month', '=', month).execute();
    });
    changes.announce('traces');
  }
}

/** Each chain now starts after its last record of that month, and the hub signs that, so what remains still verifies. */
async function moveStarts(trx: Db, month: number, { signer }: Services): Promise<void> {
  const { rows } = await sql<Pick<Chain, 'id' | 'key' | 'cause' | 'seq' | 'link'>>`
    SELECT id, key, cause, last.* FROM trail_chains c, LATERAL (
      SELECT seq, link FROM ${partitionOf('trail_records', month)} WHERE chain = c.id ORDER BY seq DESC LIMIT 1
    ) last`.execute(trx);
  const starts = rows.map(({ id, key, cause, ...head }) => ({
    ...{ id, ...head },
    signature: signer.sign(startStatement(fingerprintOf(key), head, cause ?? undefined)),
  }));
  await sql`
    UPDATE trail_chains c SET after_seq = s.seq, after_link = s.link, start_signature = s.signature, pruned = true
    FROM json_to_recordset(${JSON.stringify(starts)}::text::json) AS s (id integer, seq bigint, link text, signature text)
    WHERE c.id = s.id`.execute(trx);
}
