import { setTimeout } from 'node:timers/promises';
import type { ControlEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import { ReinsError, systemCode } from '../../../shared/errors';
import { Redactor } from '../../core/secrets/redactor';
import { Trail } from '../../core/trail/trail';
import { EventStore } from '../../storage/chain/event-store';
import { claimDataFolder } from '../../storage/claim';
import { type Db, openStore } from '../../storage/database';
import { findKeychain } from '../../storage/keychain';
import { loadKeys } from '../../storage/keys';
import { State } from '../../storage/state';
import { Checkpoints } from './checkpoints';
import { recordCrash, runningCell } from './lifecycle';

const PATIENCE = { tries: 300, everyMs: 100 };

/** Appends an event from a command. If Reins is running, its next checkpoint covers it; if not, this makes one. */
export async function recordFromOutside(
  folder: string,
  event: ControlEvent,
  env: NodeJS.ProcessEnv,
  clock: Clock,
  write?: (db: Db) => void,
): Promise<void> {
  for (let tried = 1; ; tried++) {
    try {
      return await append(folder, event, env, clock, write);
    } catch (error) {
      if (systemCode(error) !== 'OVERLOADED' || tried === PATIENCE.tries) throw error;
      await setTimeout(PATIENCE.everyMs);
    }
  }
}

async function append(
  folder: string,
  event: ControlEvent,
  env: NodeJS.ProcessEnv,
  clock: Clock,
  write?: (db: Db) => void,
): Promise<void> {
  const claim = claimIfFree(folder);
  const db = openStore(folder);
  try {
    const state = new State(db);
    const running = runningCell(state);
    const trail = new Trail(new EventStore(db, state), clock, new Redactor(env));
    if (!claim) {
      // Another command, or a Reins that is starting or stopping, may seal the chain without this record, which would then look inserted.
      return trail.change(event, () => {
        if (!running.get()) throw new ReinsError('OVERLOADED', 'The data folder is busy. Try again.');
        write?.(db);
      });
    }
    const checkpoints = new Checkpoints(db, trail, await loadKeys(state, folder, findKeychain), clock);
    await checkpoints.open();
    recordCrash(db, trail, running);
    trail.change(event, () => write?.(db));
    await checkpoints.close();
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
