import type { AuditRecord } from '../../../shared/audit';
import type { Trace } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import { type Signer, statementOf } from './signer';

// An erased record is replaced by a stand-in. That keeps the hash of the record, so the chain's links still hold,
// and is signed, so that nobody can put other words in the record's place.

const SEAL = /,"stands_for":"([0-9a-f]{64})","signature":"([0-9a-f]{128})"\}$/;
const SEAL_LENGTH = 256;
const SUMMARY = 'do something that has been erased';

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

/** Who did which kind of action, when, on whose leave, and how it ended. Fields are named, so a new one is erased. */
export function outlineOf(trace: Trace, erased: Trace['erased']): Trace {
  const { id, trace_id, parent_id, started_at, action, scope, workspace, verdict, decision } = trace;
  const { agent, agent_id, session, session_id, turn, runner, mode } = trace;
  const { status, code, exit_code, duration_ms, waited_ms } = trace;
  return {
    ...{ id, trace_id, parent_id, started_at, action, intent: `ponytail://${action}`, summary: SUMMARY },
    ...{ scope, workspace, agent, agent_id, session, session_id, turn, runner, mode },
    ...{ status, code, exit_code, duration_ms, waited_ms, erased },
    verdict: verdict && { ...verdict, reason: '' },
    decision: decision && { ...decision, comment: undefined },
    steps: [],
  };
}
