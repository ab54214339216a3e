import type { ChainFault } from '../../../shared/audit';
import type { Db } from '../database';
import type { Keys } from '../keys';
import { State } from '../state';
import { lastSeq } from './records';
import type { SignedHead } from './signer';

/** The latest checkpoint, kept beside the key, where whoever can edit the database cannot reach it. */
export interface Anchor extends SignedHead {
  /** Nothing was running when it was written, so no record may follow it. */
  closed: boolean;
  /** A break stays known, or the next checkpoint would bless what was done. */
  fault?: ChainFault;
}

const accountOf = ({ storeId }: Keys) => `${storeId}.checkpoint`;

export async function readAnchor(keys: Keys): Promise<Anchor | undefined> {
  const stored = await keys.safe.get(accountOf(keys));
  return stored === undefined ? undefined : (JSON.parse(stored) as Anchor);
}

export function writeAnchor(keys: Keys, anchor: Anchor): Promise<void> {
  return keys.safe.set(accountOf(keys), JSON.stringify(anchor));
}

/** The signed marker of the last record that retention removed. */
export const prunedMarker = (db: Db) => new State(db).cell<SignedHead>('pruned');

/** How the store disagrees with its anchor, if it does. `since` is the first record that could then be false. */
export function faultAgainst(anchor: Anchor, db: Db, since = 1): ChainFault | undefined {
  const last = lastSeq(db);
  const link = db.prepare<[number], string>('SELECT link FROM events WHERE seq = ?').pluck().get(anchor.seq);
  if (last < anchor.seq) {
    return {
      seq: last + 1,
      kind: 'cut',
      message: `The tail was cut: records ${last + 1} to ${anchor.seq} are missing.`,
    };
  }
  if (anchor.seq > (prunedMarker(db).get()?.seq ?? 0) && link !== anchor.link)
    return rebuilt(since, anchor.seq);
  if (anchor.closed && last > anchor.seq) {
    return {
      seq: anchor.seq + 1,
      kind: 'inserted',
      message: `Record ${anchor.seq + 1} was inserted while Reins was stopped.`,
    };
  }
  return anchor.fault;
}

export function rebuilt(from: number, to: number): ChainFault {
  return {
    seq: from,
    kind: 'rebuilt',
    message: `The chain was rebuilt: something in records ${from} to ${to} is not what was signed.`,
  };
}

export const ANCHOR_MISSING: ChainFault = {
  seq: 1,
  kind: 'forged',
  message:
    'The checkpoint that is kept beside the key is missing, so the chain has nothing to be held against.',
};
