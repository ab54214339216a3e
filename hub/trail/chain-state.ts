import { sql } from 'kysely';
import type { ChainState } from '../../shared/console/traces';
import { fingerprintOf } from '../../main/storage/chain/signer';
import type { Needs } from '../services';
import { HUB } from './tables';

export async function chainStateOf({
  db,
  signer,
  teamLog,
}: Needs<'db' | 'signer' | 'teamLog'>): Promise<ChainState> {
  const { records, devices, storeBytes } = await db
    .selectFrom('trail_chains')
    .select([
      sql<number>`coalesce(sum(seq - after_seq), 0)::bigint`.as('records'),
      sql<number>`count(DISTINCT device) FILTER (WHERE device <> ${HUB})`.as('devices'),
      sql<number>`(
        SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
        WHERE relkind = 'r' AND starts_with(relname, 'trail_') AND pg_table_is_visible(oid)
      )`.as('storeBytes'),
    ])
    .executeTakeFirstOrThrow();
  return {
    records,
    storeBytes,
    fingerprint: fingerprintOf(signer.publicKey),
    team: { id: teamLog.team.id, devices },
  };
}
