import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { ReinsError } from '../../shared/errors';
import {
  assertPlainOnWindows,
  belowOnWindows,
  isOtherShare,
  joinOnWindows,
  resolveOnWindows,
} from './windows/paths';

const MOST_LINKS = 40;
const onWindows = process.platform === 'win32';

/** The top of the file system. */
export const ROOT_FOLDER = '/';

/**
 * Where `path` leads from the real folder `base`, following links as the kernel would, whether or not the
 * end exists. This only chooses what to judge; access goes through `anchored.ts`, which follows nothing.
 */
export function resolvePath(base: string, path: string, followLast = true): string {
  if (onWindows) return resolveOnWindows(base, path, followLast);
  let at = path.startsWith('/') ? '/' : base;
  let links = 0;
  const ahead = namesOf(path).reverse();
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const next = name === '..' ? dirname(at) : `${at === '/' ? '' : at}/${name}`;
    const target = name !== '..' && (followLast || ahead.length > 0) ? linkTarget(next) : undefined;
    if (target === undefined) {
      at = process.platform === 'darwin' ? asNamedOnDisk(next) : next;
      continue;
    }
    if (++links > MOST_LINKS) throw new ReinsError('LINK_LOOP', `${path} is a loop of symbolic links.`);
    if (target.startsWith('/')) at = '/';
    ahead.push(...namesOf(target).reverse());
  }
  return at;
}

/** Where an absolute path leads, whether or not the end exists. */
export const followLinks = (path: string) => resolvePath(ROOT_FOLDER, path);

/** Unlike `join`, it leaves `..` in place, since after a link that is not the folder written before it. */
export const joinAsWritten = (folder: string, path: string) =>
  onWindows ? joinOnWindows(folder, path) : `${folder}/${path}`;

/** `path` as a process in the folder `cwd` would give it to the kernel. No link is followed. */
export const pathFrom = (cwd: string, path: string) => (isAbsolute(path) ? path : joinAsWritten(cwd, path));

/** Refuses a path that this system would not store under the names that it is written with. */
export function assertStorable(path: string): void {
  if (onWindows) assertPlainOnWindows(path);
}

/** Refuses a path that one client would open as it is written, and another somewhere else. */
export function assertOneMeaning(path: string): void {
  const advice =
    (path !== path.trim() && 'Leave out the white space around it.') ||
    (/^file:/i.test(path) && 'Give a path, and not a URL.') ||
    (onWindows && /^\/[a-z]:?[\\/]/i.test(path) && 'Start it with a drive, as in C:/.');
  if (advice)
    throw new ReinsError(
      'INVALID_PARAMS',
      `Clients differ on where ${JSON.stringify(path)} leads. ${advice}`,
    );
}

/** Whether looking at `path` would make the system sign in to a machine that the workspace `root` is not on. */
export const isOnOtherMachine = (root: string, path: string) => onWindows && isOtherShare(root, path);

/** Whether a person typed a path that does not depend on the current folder, in any OS's spelling. */
export const isFullPath = (typed: string) => /^(~|\/|[a-z]:|\\\\)/i.test(typed);

/** `absolute` as a path below `root` (`.` for the root itself), or undefined if it is not below it. */
export function below(root: string, absolute: string): string | undefined {
  if (onWindows) return belowOnWindows(root, absolute);
  if (absolute === root) return '.';
  const prefix = root === '/' ? root : `${root}/`;
  return absolute.startsWith(prefix) ? absolute.slice(prefix.length) : undefined;
}

/** A path as rules and patterns see it, with forward slashes on every system. */
export const withSlashes = (path: string) => (onWindows ? path.replaceAll('\\', '/') : path);

/**
 * Equal for names that some file system takes for one. APFS goes furthest: it ignores how a letter is composed, and
 * folds `ſ` to `s` and `ẞ` to `ss`. HFS+ also passes over some invisible characters.
 */
export function foldName(name: string): string {
  const lower = name.toLowerCase();
  if (!/[^ -~]/.test(name)) return lower;
  const visible = lower.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, '');
  // A sigma is made small by what follows it, which differs between a pattern and a name.
  return visible.normalize('NFD').toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize();
}

export function namesOf(path: string): string[] {
  return withSlashes(path)
    .split('/')
    .filter((name) => name !== '' && name !== '.');
}

/** APFS finds a file under several spellings, and a guard must judge the one that it has. */
function asNamedOnDisk(path: string): string {
  try {
    if (lstatSync(path).isSymbolicLink()) return path;
    const real = realpathSync.native(path);
    // `/Users` and its like are also in the volume that holds them, with no link that says so.
    const usual = /^\/System\/Volumes\/Data(\/.+)/s.exec(real)?.[1];
    return usual && lstatSync(usual, { throwIfNoEntry: false })?.ino === lstatSync(real).ino ? usual : real;
  } catch {
    // It does not exist yet, so it will have this name.
    return path;
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    // Whatever is in the way is reported when the path is opened.
    return undefined;
  }
}
