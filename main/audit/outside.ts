import type { ControlEvent } from '../../shared/audit';
import type { Clock } from '../../shared/clock';
import { systemCode } from '../../shared/errors';
import { findKeychain } from '../secrets/keychain';
import { loadKeys } from '../secrets/keys';
import { Redactor } from '../secrets/redactor';
import { claimDataFolder } from '../store/claim';
import { openStore } from '../store/database';
import { State } from '../store/state';
import { AuditLog } from './audit-log';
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
    const log = new AuditLog(db, clock, new Redactor(env));
    const checkpoints =
      claim && new Checkpoints(db, log, await loadKeys(new State(db), folder, findKeychain), clock);
    await checkpoints?.open();
    log.record(event);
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
