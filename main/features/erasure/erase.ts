import type { ControlEvent } from '../../../shared/audit';
import type { Person } from '../../../shared/trace';
import type { Remote } from '../../base/threads';
import type { AuditWork } from '../../storage/audit-worker';
import { emptyLog, erasureOf } from '../../storage/chain/erasure';
import { Signer } from '../../storage/chain/signer';
import type { Db } from '../../storage/database';
import type { Keys } from '../../storage/keys';

/** What erasing needs. The running app and the command line each have their own way to these. */
export interface Means {
  db: Db;
  keys: Keys;
  work: Remote<AuditWork>;
  /** Commits an event together with a write to the store. */
  record(event: ControlEvent, write: (db: Db) => void): unknown;
  forgetChanges(traces: string[]): unknown;
}

/**
 * Erases a trace's content from the chain, and then from all that holds a copy. If that is cut short, erasing it
 * again finishes the job. Gives the ids of the traces that are now erased.
 */
export async function erase(id: string, by: Person, now: number, means: Means): Promise<string[]> {
  const { db, keys, work } = means;
  const doomed = await work.findDoomed(id);
  const { event, write } = erasureOf(doomed, new Signer(keys.derive('checkpoint')), by, now);
  if (doomed.records.some((record) => !record.event.trace.erased)) await means.record(event, write);
  await means.forgetChanges(doomed.traces);
  await work.forget(doomed.records.map(({ seq }) => seq));
  await emptyLog(db);
  return doomed.traces;
}
