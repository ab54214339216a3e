import { VERSION } from '../../shared/version';
import type { Db } from '../store/database';
import type { Cell } from '../store/state';
import type { AuditLog } from './audit-log';
import { endOpenTraces } from './recovery';

/** Records this start, and what became of the last run. Returns what records the stop. */
export function recordStart(db: Db, log: AuditLog, running: Cell<true>): () => void {
  if (running.get()) {
    const lastSeen = db
      .prepare<[], string>("SELECT record ->> 'at' FROM events WHERE json_valid(record) ORDER BY seq DESC")
      .pluck()
      .get();
    log.record({
      type: 'app.crashed',
      summary: `Reins ended without stopping, some time after ${lastSeen}.`,
      before: lastSeen,
    });
  }
  endOpenTraces(log);
  running.set(true);
  log.record({ type: 'app.started', summary: `Reins ${VERSION} started.` });
  return () => {
    log.recordIfPossible({ type: 'app.stopped', summary: 'Reins stopped.' });
    running.clear();
  };
}
