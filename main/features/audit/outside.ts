import type { ControlEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import { systemCode } from '../../../shared/errors';
import { Redactor } from '../../core/secrets/redactor';
import { Trail } from '../../core/trail/trail';
import { EventStore } from '../../storage/chain/event-store';
import { claimDataFolder } from '../../storage/claim';
import { openStore } from '../../storage/database';
import { findKeychain } from '../../storage/keychain';
import { loadKeys } from '../../storage/keys';
import { State } from '../../storage/state';
import { Checkpoints } from './checkpoints';

/** Appends an event from a command. If Reins is running, its next checkpoint covers it; if not, this makes one. */
export async function recordFromOutside(
  folder: string,
  event: ControlEvent,
  env: NodeJS.ProcessEnv,
  clock: Clock,
): Promise<void> {
  const claim = claimIfFree(folder);
  const db = openStore(folder);
  try {
    const state = new State(db);
    const trail = new Trail(new EventStore(db, state), clock, new Redactor(env));
    const checkpoints =
      claim && new Checkpoints(db, trail, await loadKeys(state, folder, findKeychain), clock);
    await checkpoints?.open();
    trail.change(event);
    await checkpoints?.close();
  } finally {
    db.close();
    claim?.release();
  }
}

function claimIfFree(folder: string): { release: () => void } | undefined {
  try {
    return claimDataFolder(folder);
  } catch (error) {
    if (systemCode(error) === 'ALREADY_RUNNING') return undefined;
    throw error;
  }
}
