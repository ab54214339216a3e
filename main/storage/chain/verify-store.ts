import type { ChainFault, Verification } from '../../../shared/audit';
import { ReinsError } from '../../../shared/errors';
import { sha256 } from '../../base/digest';
import type { Db } from '../database';
import { type Anchor, ANCHOR_MISSING, faultAgainst, prunedMarker, rebuilt } from './anchor';
import { contentDigestOf, type EventRow, GENESIS, type Head, linkOfDigest, nextLink } from './chain';
import { parseRecord, rowsAfter } from './records';
import { fingerprintOf, type SignedHead, statementOf, verifierOf } from './signer';
import { sealOf } from './stand-in';

/** How far ahead to look for a record that has been moved. */
const LOOKAHEAD = 1000;

export interface Trust {
  publicKey: string;
  anchor: Anchor | undefined;
}

/** Walks the whole chain, and names the first record that is wrong. `visit` sees each sound one, and stops the walk by returning false. */
export function verifyStore(
  db: Db,
  { publicKey, anchor }: Trust,
  visit?: (row: EventRow) => unknown,
): Verification {
  const isSigned = verifierOf(publicKey);
  const marker = prunedMarker(db).get();
  let head: Head = marker ?? GENESIS;
  const first = head.seq;
  let signedThrough = first;
  const report = (fault?: ChainFault): Verification => ({
    ok: !fault,
    records: head.seq - first,
    fingerprint: fingerprintOf(publicKey),
    fault,
    unsigned: fault ? undefined : Math.max(0, head.seq - (anchor?.seq ?? 0)),
    prunedThrough: marker?.seq,
  });
  if (marker && !isSigned(statementOf('pruned', marker), marker.signature)) {
    return report({
      seq: 1,
      kind: 'forged',
      message: `The marker that says records 1 to ${marker.seq} were pruned is not signed.`,
    });
  }
  const stray = db.prepare<[], number>('SELECT seq FROM events WHERE seq < 1').pluck().get();
  if (stray !== undefined) return report(faultAt(stray, 'inserted'));

  for (const row of rowsAfter(db, head.seq)) {
    if (row.seq !== head.seq + 1) return report(faultAt(head.seq + 1, 'removed'));
    const seal = sealOf(row.seq, row.record);
    if (seal && !isSigned(seal.statement, seal.signature)) return report(faultAt(row.seq, 'edited'));
    if (row.link !== linkOfDigest(head.link, row.seq, seal?.digest ?? sha256(row.record)))
      return report(diagnose(db, head, row));
    if (contentDigestOf(row.record) !== (row.content === null ? undefined : sha256(row.content)))
      return report(faultAt(row.seq, 'edited'));
    if (row.record.startsWith('{"type":"audit.checkpoint"')) {
      if (!isSigned(statementOf('checkpoint', head), signatureIn(row)))
        return report(rebuilt(signedThrough + 1, row.seq));
      signedThrough = head.seq;
    }
    head = row;
    if (visit?.(row) === false) break;
  }
  return report(anchor ? faultAgainst(anchor, db, Math.min(signedThrough + 1, anchor.seq)) : ANCHOR_MISSING);
}

function signatureIn({ record }: EventRow): string {
  try {
    const event = parseRecord(record);
    return 'summary' in event ? (event.after as SignedHead).signature : '';
  } catch {
    return '';
  }
}

/** A link that does not fit says where. What follows usually says how. */
function diagnose(db: Db, previous: Head, row: EventRow): ChainFault {
  const ahead = db
    .prepare<[number], EventRow>(`SELECT seq, link, record FROM events WHERE seq > ? LIMIT ${LOOKAHEAD}`)
    .all(row.seq);
  const [next] = ahead;
  const belongsHere = ahead.find(({ record, link }) =>
    [link, row.link].includes(nextLink(previous.link, row.seq, record)),
  );
  if (belongsHere) {
    const swapped =
      belongsHere !== next ||
      next.link !== nextLink(previous.link, row.seq, next.record) ||
      row.link === nextLink(next.link, next.seq, row.record);
    return faultAt(row.seq, swapped ? 'reordered' : 'inserted');
  }
  const renumbered = next && next.link === nextLink(row.link, next.seq + 1, next.record);
  return faultAt(row.seq, renumbered ? 'removed' : 'edited');
}

export function faultAt(seq: number, kind: ChainFault['kind']): ChainFault {
  return { seq, kind, message: `Record ${seq} was ${kind}.` };
}

/** For work that a break stops. The break is the error's cause, which also crosses from a worker thread. */
export function brokenChain(outcome: string, fault: ChainFault): ReinsError {
  return Object.assign(new ReinsError('STORE_UNAVAILABLE', `${outcome} ${fault.message}`), { cause: fault });
}

export function faultBehind(error: unknown): ChainFault | undefined {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Object && 'seq' in cause && 'kind' in cause ? (cause as ChainFault) : undefined;
}
