import { type BigIntStats, realpathSync, statSync } from 'node:fs';
import { ReinsError } from '../../shared/errors';
import { expandHome } from './user-folders';

/** One particular folder, as opposed to whatever later takes its path. */
export interface LocatedFolder {
  /** Absolute, with no links in it. */
  root: string;
  identity: string;
}

/** Inode numbers are reused, and device numbers change across boots, so it has the birth time. Compare with `isSameFolder`. */
export function identityOf({ ino, birthtimeNs }: BigIntStats): string {
  return `${ino}:${birthtimeNs}`;
}

/** Whether a folder that is `now` at a path is the one that was `known` there. */
export function isSameFolder(known: string, now: string, births?: BirthTimes): boolean {
  if (known === now) return true;
  const [[inode = '', born = '0'], [inodeNow, bornNow = '0']] = [known.split(':'), now.split(':')];
  if (inode !== inodeNow) return false;
  births ??= birthTimes();
  if (births === 'meaningless') return true;
  // A folder that takes another's number is born later. The top folder of every volume has the same number.
  return births === 'move back' && BigInt(inode) > 2n && BigInt(bornNow) < BigInt(born);
}

/** How far a folder's birth time can be relied on. */
type BirthTimes = 'fixed' | 'move back' | 'meaningless';

function birthTimes(): BirthTimes {
  // macOS lets no file be modified before it was born, so `touch`, `tar` and `rsync` can make it older.
  if (process.platform === 'darwin') return 'move back';
  // NTFS counts each reuse in the number itself, and lets any program set a birth time.
  if (process.platform === 'win32') return 'meaningless';
  // Where Linux refuses `statx`, Node gives the time of the last change instead, even for `/proc`, which has no birth.
  return statSync('/proc', { throwIfNoEntry: false })?.birthtimeMs ? 'meaningless' : 'fixed';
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
    return isSameFolder(identity, now.identity) ? undefined : 'replaced';
  } catch {
    return 'missing';
  }
}
