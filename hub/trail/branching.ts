import type { BranchCause } from '../../shared/audit';
import type { FromDevice } from '../../shared/team/wire';
import { sha256 } from '../../main/base/digest';
import type { Head } from '../../main/storage/chain/chain';
import type { Db } from '../database/schema';
import type { Trouble } from './alerts';
import { isSameHead, type LinkedRecord } from './batch';
import { type Chain, knownLinks } from './chains';
import { readable, textIn } from './readable';

// The hub never gives up a record and never turns a signed one away. Records that do not follow what it has go on a new
// branch beside the old one, and an alert says so.

export type ChainReport = Extract<FromDevice, { type: 'chain' }>;

/** Batches of an earlier link may still be stored after the hub has told a device its head. */
const HEAD_MAY_HAVE_MOVED = 2000;

export interface Placing {
  /** Those that the hub does not have. */
  fresh: LinkedRecord[];
  /** Set where they do not go on the end of the device's chain. */
  branch?: { after: Head; cause?: BranchCause; trouble?: Trouble };
}

export async function placingOf(
  trx: Db,
  device: string,
  chain: Chain | undefined,
  after: Head,
  records: LinkedRecord[],
): Promise<Placing> {
  if (chain && isSameHead(after, chain)) return { fresh: records };
  // A link stands for all that came before it, so the last one that is known says how much is.
  const known = await knownLinks(trx, device, after.seq + 1, after.seq + records.length);
  const lastKnown = records.findLastIndex(({ link }) => known.has(link));
  const [base, fresh] = [records[lastKnown] ?? after, records.slice(lastKnown + 1)];
  if (fresh.length === 0 || (chain && isSameHead(base, chain))) return { fresh };

  const isJoining = readable(fresh[0]?.record ?? '')?.type === 'team.joined';
  const branch = (cause?: BranchCause, trouble?: Trouble) => ({
    fresh,
    branch: { after: base, cause, trouble },
  });
  if (!chain) {
    const what = `sent its records from ${base.seq + 1} on, and never those since it joined.`;
    return isJoining || base.seq === 0 ? branch() : branch('gap', { kind: 'gap', mark: 'start', what });
  }
  if (base.seq <= chain.seq) return branch('fork', fork(chain, base.seq + 1));
  if (isJoining && (await hadLeft(trx, chain))) return branch('rejoined');
  const what = `never sent its records ${chain.seq + 1} to ${base.seq}. The hub keeps those before and after.`;
  return branch('gap', { kind: 'gap', mark: markOf(chain), what });
}

/** What a device's account of its own chain shows to be wrong. */
export async function troublesIn(
  trx: Db,
  chain: Chain | undefined,
  { head, at_yours, fault }: ChainReport,
): Promise<Trouble[]> {
  const troubles: Trouble[] = fault
    ? [{ kind: 'fault', mark: sha256(fault), what: `says that its own trail is broken. ${fault}` }]
    : [];
  if (!chain) return troubles;
  if (head.seq < chain.seq) {
    const what = `has ${head.seq} records, but had sent up to record ${chain.seq}. Its trail was cut short, or restored from an older copy. The hub keeps all that it was sent.`;
    troubles.push({ kind: 'rollback', mark: markOf(chain), what });
  } else if (at_yours !== undefined && at_yours !== chain.link && at_yours !== chain.after_link) {
    const recent = await knownLinks(trx, chain.device, chain.seq - HEAD_MAY_HAVE_MOVED, chain.seq);
    if (!recent.has(at_yours)) troubles.push(fork(chain, chain.seq));
  }
  return troubles;
}

/** A rollback, and the fork that its next record makes, are one departure from the same head. */
const markOf = ({ id, seq }: Chain) => `${id}:${seq}`;

const fork = (chain: Chain, seq: number): Trouble => ({
  kind: 'fork',
  mark: markOf(chain),
  what: `has other records than it sent before, by record ${seq} at the latest. Its trail was rewritten, or restored from an older copy. The hub keeps both versions.`,
});

async function hadLeft(trx: Db, { id, seq }: Chain): Promise<boolean> {
  const last = await trx
    .selectFrom('trail_records')
    .select('record')
    .where('chain', '=', id)
    .where('seq', '=', seq)
    .executeTakeFirst();
  // Retention has dropped it, so there is nothing to hold against the device.
  return !last || readable(textIn(last.record))?.type === 'team.left';
}
