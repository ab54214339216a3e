import { VERSION } from '../../../shared/version';
import type { Db } from '../../storage/database';
import type { Cell } from '../../storage/state';
import type { Trail } from '../../core/trail/trail';
import { endOpenTraces } from '../../core/trail/recovery';

/** Records this start, and what became of the last run. Returns what records the stop. */
export function recordStart(db: Db, trail: Trail, running: Cell<true>): () => void {
  if (running.get()) {
    const lastSeen = db
      .prepare<[], string>("SELECT record ->> 'at' FROM events WHERE json_valid(record) ORDER BY seq DESC")
      .pluck()
      .get();
    trail.record({
      type: 'app.crashed',
      summary: `Reins ended without stopping, some time after ${lastSeen}.`,
      before: lastSeen,
    });
  }
  endOpenTraces(trail);
  running.set(true);
  trail.record({ type: 'app.started', summary: `Reins ${VERSION} started.` });
  return () => {
    trail.recordIfPossible({ type: 'app.stopped', summary: 'Reins stopped.' });
    running.clear();
  };
}
