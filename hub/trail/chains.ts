import { type Selectable, sql } from 'kysely';
import type { BranchCause } from '../../shared/audit';
import type { Head } from '../../main/storage/chain/chain';
import { fingerprintOf, type Signer } from '../../main/storage/chain/signer';
import { startStatement } from '../../shared/team/wire';
import { takeTurn } from '../database/migration';
import type { Db } from '../database/schema';
import type { ChainRow } from './tables';
import { storable } from './readable';

export type Chain = Selectable<ChainRow>;

/** Whose records these are. */
export interface Sender {
  id: string;
  key: string;
  name: string;
  owner: string;
}

const DEVICE_LOCKS = 0x7472_6169;

/** Until the transaction ends. Against deadlocks, devices are locked in one order, and the hub's own chain only after them. */
export async function lockChains(trx: Db, devices: string[]): Promise<void> {
  const keys = devices.map((id) => Number.parseInt(id.slice(0, 7), 16)).sort((a, b) => a - b);
  await sql`SELECT pg_advisory_xact_lock(${DEVICE_LOCKS}, key) FROM unnest(${keys}::integer[]) AS key`.execute(
    trx,
  );
}

export const lockOwnChain = (trx: Db) => takeTurn(trx, 'own chain');

/** The chain that each of these devices is adding to. */
export async function currentChains(db: Db, devices: string[]): Promise<Map<string, Chain>> {
  const chains = await db
    .selectFrom('trail_chains')
    .selectAll()
    .distinctOn('device')
    .where('device', '=', sql<string>`any(${devices})`)
    .orderBy('device')
    .orderBy('id', 'desc')
    .execute();
  return new Map(chains.map((chain) => [chain.device, chain]));
}

export function beginChain(
  trx: Db,
  signer: Signer,
  sender: Sender,
  after: Head,
  cause?: BranchCause,
): Promise<Chain> {
  const [{ id: device, key, name, owner: person }, { seq, link }] = [sender, after];
  const start = {
    after_seq: seq,
    after_link: link,
    start_signature: signer.sign(startStatement(fingerprintOf(key), after, cause)),
  };
  return trx
    .insertInto('trail_chains')
    .values({ device, key, name: storable(name), person, cause, ...start, seq, link })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** The links that the hub has seen of a device between two records, in any of its branches. */
export async function knownLinks(db: Db, device: string, first: number, last: number): Promise<Set<string>> {
  const { rows } = await sql<{ link: string }>`
    SELECT r.link FROM trail_chains c, LATERAL (
      SELECT link FROM trail_records WHERE chain = c.id AND seq BETWEEN ${first} AND ${last} OFFSET 0
    ) r WHERE device = ${device}
    UNION ALL SELECT after_link FROM trail_chains WHERE device = ${device} AND pruned`.execute(db);
  return new Set(rows.map(({ link }) => link));
}
