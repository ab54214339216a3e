import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';

export const onWindows = process.platform === 'win32';

/** Wine makes no links or junctions. */
export const underWine = onWindows && process.env.WINEPREFIX !== undefined;

/** On Windows it is a junction, which needs no privilege. */
export const linkFolder = (target, path) => symlinkSync(target, path, 'junction');

export function isRunning(pid) {
  // On Unix, a process that nobody has collected yet still has an id.
  if (!onWindows) return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString());
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
