import { accessSync, chmodSync, constants, mkdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError, systemCode } from '../../shared/errors';
import { openPrivate } from './database';

/** Creates the data folder, owner-only. */
export function prepareDataFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    // Root passes the check above whatever the mode says, but the owner meant it.
    if (!(statSync(folder).mode & constants.S_IWUSR)) throw new Error('it is read-only');
    chmodSync(folder, 0o700);
  } catch (error) {
    if (systemCode(error) === 'ENOSPC') throw error;
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      `The data folder ${folder} is not writable (${messageOf(error)}). Fix its permissions, or choose another with --data-dir.`,
    );
  }
}

/** Holds the data folder against other instances until `release`. */
export function claimDataFolder(folder: string): { folder: string; release: () => void } {
  prepareDataFolder(folder);
  // The kernel drops SQLite's lock when the process dies, so a crash leaves nothing stale.
  const lock = openPrivate(join(folder, 'instance.lock'), { timeout: 300 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (systemCode(error) !== 'SQLITE_BUSY') throw error;
    throw new ReinsError(
      'ALREADY_RUNNING',
      `Reins is already running on ${folder}. Use that one, quit it, or choose another folder with --data-dir.`,
    );
  }
  return { folder: realpathSync.native(folder), release: () => lock.close() };
}
