import { sql } from 'kysely';
import { z } from 'zod';
import type { AuditRecord } from '../../shared/audit';
import { sha256 } from '../../main/base/digest';
import type { Signer } from '../../main/storage/chain/signer';
import { outlineOf, standInFor } from '../../main/storage/chain/stand-in';
import type { Db } from '../database/schema';
import { indexRowOf } from './indexing';
import { briefOf, LONGEST_LISTED, readable, textIn } from './readable';

/** Far more than a person erases at once. It keeps one device from holding a transaction for long. */
const MOST_IN_A_BATCH = 10_000;

const erasureSchema = z.object({
  at: z.string(),
  by: z.object({ reviewer: z.string() }),
  after: z.object({ traces: z.array(z.string()), records: z.array(z.int()) }),
});

/**
 * What a device has erased does not stay readable here. The hub puts stand-ins of its own, signed with its key, in place of
 * its copies, in every branch of that device's chain. They keep the hashes, so each link and signature still holds.
 */
export async function eraseCopies(trx: Db, device: string, events: AuditRecord[], signer: Signer) {
  const told = events.flatMap((event) => erasureSchema.safeParse(event).data ?? []);
  const erasures = new Map(
    told.flatMap(({ at, by, after }) =>
      after.traces.map((id) => [id, { at, reviewer: by.reviewer }] as const),
    ),
  );
  const seqs = told.flatMap(({ after }) => after.records).slice(0, MOST_IN_A_BATCH);
  const { rows: copies } = await sql<{ chain: number; seq: number }>`
    SELECT r.* FROM trail_chains c, LATERAL (
      SELECT chain, seq FROM trail_records WHERE chain = c.id AND seq = any(${seqs}) OFFSET 0
    ) r WHERE device = ${device}`.execute(trx);

  for (const { chain, seq } of copies) {
    const copy = trx.selectFrom('trail_records').where('chain', '=', chain).where('seq', '=', seq);
    const { record, digest, month, place } = await copy
      .select(['record', 'digest', 'month', 'place'])
      .executeTakeFirstOrThrow();
    const original = readable(textIn(record));
    if (!original || !('trace' in original) || original.trace.erased) continue;
    const erased = erasures.get(original.trace.id);
    if (!erased) continue;

    const outline = { ...original, trace: outlineOf(original.trace, erased) };
    const hash = digest ?? sha256(record);
    const standIn = standInFor(seq, outline, hash, signer);
    await trx
      .updateTable('trail_records')
      .set({ record: Buffer.from(standIn), digest: hash, content: null })
      .where((row) => row.and({ month, chain, seq }))
      .execute();

    const listed = await trx
      .deleteFrom('trail_index')
      .where((row) => row.and({ month, place }))
      .returning(['person', 'repository', 'session'])
      .executeTakeFirst();
    if (!listed) continue;
    const position = { chain: { id: chain, device, person: listed.person }, place, seq };
    const brief = standIn.length > LONGEST_LISTED ? briefOf(outline) : undefined;
    await trx
      .insertInto('trail_index')
      .values({ ...indexRowOf(position, outline, listed.repository), brief })
      .execute();
    await sql`UPDATE trail_sessions SET erasures = erasures + 1 WHERE id = ${listed.session} AND device = ${device}`.execute(
      trx,
    );
  }
}
