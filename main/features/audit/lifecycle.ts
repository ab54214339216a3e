import { VERSION } from '../../../shared/version';
import { endOpenTraces } from '../../core/trail/recovery';
import type { Trail } from '../../core/trail/trail';
import type { Db } from '../../storage/database';
import type { Cell, State } from '../../storage/state';

/** Set from a start until the stop, so it is still set after a crash. */
export const runningCell = (state: State) => state.cell<true>('running');

/** For whoever has claimed the data folder. It must come before anything else is recorded, since the last record dates the crash. */
export function recordCrash(db: Db, trail: Trail, running: Cell<true>): void {
  if (!running.get()) return;
  const lastSeen = db
    .prepare<[], string>("SELECT record ->> 'at' FROM events WHERE json_valid(record) ORDER BY seq DESC")
    .pluck()
    .get();
  const summary = `Reins ended without stopping, some time after ${lastSeen}.`;
  trail.change({ type: 'app.crashed', summary, before: lastSeen }, () => running.clear());
}

/** Records this start, and what became of the last run. */
export async function recordStart(db: Db, trail: Trail, running: Cell<true>): Promise<void> {
  recordCrash(db, trail, running);
  await endOpenTraces(trail);
  trail.change({ type: 'app.started', summary: `Reins ${VERSION} started.` }, () => running.set(true));
}

export function recordStop(trail: Trail, running: Cell<true>): void {
  try {
    trail.change({ type: 'app.stopped', summary: 'Reins stopped.' }, () => running.clear());
  } catch {
    // Reins stops all the same, and the next start records that it ended without stopping.
  }
}
