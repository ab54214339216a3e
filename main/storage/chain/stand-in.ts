import type { AuditRecord } from '../../../shared/audit';
import { sha256 } from '../../base/digest';
import { type Signer, statementOf } from './signer';

// An erased record is replaced by a stand-in. That keeps the hash of the record, so the chain's links still hold,
// and is signed, so that nobody can put other words in the record's place.

const SEAL = /,"stands_for":"([0-9a-f]{64})","signature":"([0-9a-f]{128})"\}$/;
const SEAL_LENGTH = 256;

const statementOn = (seq: number, unsigned: string) => statementOf('erased', { seq, link: sha256(unsigned) });

export function standInFor(seq: number, outline: AuditRecord, digest: string, signer: Signer): string {
  const unsigned = JSON.stringify({ ...outline, stands_for: digest });
  return `${unsigned.slice(0, -1)},"signature":"${signer.sign(statementOn(seq, unsigned))}"}`;
}

/** Undefined for a record that is no stand-in. */
export function sealOf(seq: number, record: string) {
  const [, digest, signature] = SEAL.exec(record.slice(-SEAL_LENGTH)) ?? [];
  if (digest === undefined || signature === undefined) return undefined;
  const unsigned = `${record.slice(0, record.lastIndexOf(',"signature":"'))}}`;
  return { digest, signature, statement: statementOn(seq, unsigned) };
}
