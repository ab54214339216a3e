import { type BigIntStats, realpathSync, statSync } from 'node:fs';
import { ReinsError } from '../../shared/errors';
import { expandHome } from './user-folders';

/** One particular folder, as opposed to whatever later takes its path. */
export interface LocatedFolder {
  /** Absolute, with no links in it. */
  root: string;
  identity: string;
}

/** Inode numbers are reused, and device numbers change across boots; with the birth time it is unique and stable. */
export function identityOf({ ino, birthtimeNs }: BigIntStats): string {
  // NTFS counts each reuse in the number itself, and lets any program set a birth time.
  return process.platform === 'win32' ? `${ino}` : `${ino}:${birthtimeNs}`;
}

/** The folder at `path` as it is now. */
export function locateFolder(path: string): LocatedFolder {
  try {
    const root = realpathSync.native(expandHome(path));
    const stats = statSync(root, { bigint: true });
    if (stats.isDirectory()) return { root, identity: identityOf(stats) };
  } catch {
    // Reported below.
  }
  throw new ReinsError('NOT_A_FOLDER', `${path} is not a folder. Check the path.`);
}

/** What has become of a folder. Undefined while it is still at its path. */
export function fateOf({ root, identity }: LocatedFolder): 'missing' | 'replaced' | undefined {
  try {
    const now = locateFolder(root);
    // Behind a link is a folder with a path of its own.
    if (now.root !== root) return 'missing';
    return now.identity === identity ? undefined : 'replaced';
  } catch {
    return 'missing';
  }
}
