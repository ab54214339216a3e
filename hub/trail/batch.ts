import { ReinsError } from '../../shared/errors';
import type { FromDevice } from '../../shared/team/wire';
import { sha256 } from '../../main/base/digest';
import { contentDigestOf, GENESIS, type Head, linkOfDigest } from '../../main/storage/chain/chain';
import { type SignedHead, statementOf, verifierOf } from '../../main/storage/chain/signer';
import { sealOf } from '../../main/storage/chain/stand-in';

export type Batch = Extract<FromDevice, { type: 'records' }>;

export interface LinkedRecord extends Head {
  record: string;
  digest?: string;
  content?: string;
}

export const isSameHead = (one: Head, other: Head) => one.seq === other.seq && one.link === other.link;

export const isCheckpointOf = (key: string, head: SignedHead) =>
  verifierOf(key)(statementOf('checkpoint', head), head.signature);

/** Gives each record its link. It throws unless the device signed all that the batch holds. */
export function linksOf(key: string, { after, rows, checkpoint, pruned }: Batch): LinkedRecord[] {
  const refusal = (why: string) =>
    new ReinsError('INVALID_PARAMS', `The records after ${after.seq} are refused: ${why}.`);
  const isSigned = verifierOf(key);
  if (after.seq === 0 && after.link !== GENESIS.link) throw refusal('they do not begin as a chain does');
  if (pruned && !isSigned(statementOf('pruned', pruned), pruned.signature))
    throw refusal('the device did not sign the marker of what it pruned');

  let head: Head = after;
  const records = rows.map(({ record, record_digest: digest, content }) => {
    const seq = head.seq + 1;
    const seal = sealOf(seq, record);
    if (seal?.digest !== digest || (seal && !isSigned(seal.statement, seal.signature)))
      throw refusal(`the device did not sign the stand-in for record ${seq}`);
    if (content !== undefined && sha256(content) !== contentDigestOf(record))
      throw refusal(`the content of record ${seq} is not what that record names`);
    head = { seq, link: linkOfDigest(head.link, seq, digest ?? sha256(record)) };
    return { seq, link: head.link, record, digest, content };
  });
  if (!isSameHead(head, checkpoint)) throw refusal('they do not lead to their checkpoint');
  if (!isSigned(statementOf('checkpoint', checkpoint), checkpoint.signature))
    throw refusal('the device did not sign their checkpoint');
  return records;
}
