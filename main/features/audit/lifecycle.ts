import { VERSION } from '../../../shared/version';
import { endOpenTraces } from '../../core/trail/recovery';
import type { Trail } from '../../core/trail/trail';
import type { Db } from '../../storage/database';
import type { Cell } from '../../storage/state';

/** Records this start, and what became of the last run. Gives the ids of the traces that it cut short. */
export async function recordStart(db: Db, trail: Trail, running: Cell<true>): Promise<string[]> {
  if (running.get()) {
    const lastSeen = db
      .prepare<[], string>("SELECT record ->> 'at' FROM events WHERE json_valid(record) ORDER BY seq DESC")
      .pluck()
      .get();
    trail.change({
      type: 'app.crashed',
      summary: `Reins ended without stopping, some time after ${lastSeen}.`,
      before: lastSeen,
    });
  }
  const interrupted = await endOpenTraces(trail);
  trail.change({ type: 'app.started', summary: `Reins ${VERSION} started.` }, () => running.set(true));
  return interrupted.map(({ trace }) => trace.id);
}

export function recordStop(trail: Trail, running: Cell<true>): void {
  try {
    trail.change({ type: 'app.stopped', summary: 'Reins stopped.' }, () => running.clear());
  } catch {
    // Reins stops all the same, and the next start records that it ended without stopping.
  }
}
