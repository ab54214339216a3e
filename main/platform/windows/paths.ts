import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { win32 } from 'node:path';
import { ReinsError } from '../../../shared/errors';

const MOST_LINKS = 40;

/** Other ways to write a drive or a share: the long form, a device, and this machine's administrative share. */
const SPELLINGS: [RegExp, string][] = [
  [/^\\\\[?.]\\UNC\\/i, '\\\\'],
  [/^\\(?:\\[?.]|\?\?)\\([a-z]:)/i, '$1'],
  [/^\\\\(?:localhost|127\.0\.0\.1)\\([a-z])\$(?:\\|$)/i, '$1:\\'],
];

const DEVICE = /^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³])$/i;
const FORBIDDEN = /[<>:"|?*\p{Cc}]/u;

const respelled = (written: string) =>
  SPELLINGS.reduce((path, [form, plain]) => path.replace(form, plain), written.replaceAll('/', '\\'));

/** The one way to write the path that Windows would open. It looks at no file. */
export function plainWindowsPath(base: string, written: string): string {
  const spelled = respelled(written);
  if (/^\\\\[?.]\\/.test(spelled))
    throw new ReinsError('INVALID_PARAMS', `${written} names a device. Use a path with a drive letter.`);
  // Some programs take such a name for `..`, and others for a folder of its own.
  if (/(^|\\|^[a-z]:)\.\.( [. ]*|:[^\\]*)(\\|$)/i.test(spelled))
    throw new ReinsError('INVALID_PARAMS', `${written} has a space or a colon after "..". Leave it out.`);
  const full = win32.resolve(base, spelled);
  const { root } = win32.parse(full);
  // Windows drops dots and spaces at the end of a name, and what follows a colon is a stream of the same file.
  const names = full
    .slice(root.length)
    .split('\\')
    .map((name) => name.replace(/:.*/s, '').replace(/[. ]+$/, ''));
  const device = names.find((name) => DEVICE.test(name));
  if (device)
    throw new ReinsError(
      'INVALID_PARAMS',
      `${device} is the name of a device on Windows. Choose another name.`,
    );
  return win32.join(
    root.replace(/^[a-z]:/, (drive) => drive.toUpperCase()),
    ...names,
  );
}

/** A file written under such a name would be another file, a hidden stream, or one that Explorer cannot delete. */
export function assertPlainOnWindows(written: string): void {
  const path = respelled(written);
  for (const name of path.slice(win32.parse(path).root.length).split('\\')) {
    const flaw =
      (FORBIDDEN.test(name) && 'holds one of < > : " | ? * or a control character') ||
      (!/^\.\.?$/.test(name) && /[. ]$/.test(name) && 'ends with a dot or a space') ||
      (DEVICE.test(name.replace(/\..*/s, '').trimEnd()) && 'is the name of a device');
    if (flaw)
      throw new ReinsError(
        'INVALID_PARAMS',
        `${name} ${flaw}, so Windows cannot store it. Choose another name.`,
      );
  }
}

/** Looking at a share sends it the user's sign-in, so Reins looks at none but that of `base`. */
export function isOtherShare(base: string, path: string): boolean {
  const shareOf = (each: string) => /^\\\\[^\\]*\\?[^\\]*/.exec(respelled(each))?.[0].toLowerCase();
  return shareOf(path) !== undefined && shareOf(path) !== shareOf(base);
}

/** Windows takes `..` away before it looks at any link, so that may go. Paths below a root keep their slashes. */
export const joinOnWindows = (folder: string, path: string) =>
  win32.isAbsolute(folder) ? win32.join(folder, path) : `${folder}/${path}`;

/** Where a path leads, whether or not the end exists, with the letter case and long names that the disk has. */
export function resolveOnWindows(base: string, written: string, followLast: boolean, links = 0): string {
  const path = plainWindowsPath(base, written);
  const parent = win32.dirname(path);
  if (parent === path || isOtherShare(base, path)) return path;
  const folder = resolveOnWindows(base, parent, true, links);
  const at = win32.join(folder, win32.basename(path));
  let target: string;
  try {
    if (!lstatSync(at).isSymbolicLink()) return realpathSync.native(at);
    if (!followLast) return at;
    target = readlinkSync(at);
  } catch {
    // It does not exist, or whatever is in the way is reported when the path is opened.
    return at;
  }
  if (links >= MOST_LINKS) throw new ReinsError('LINK_LOOP', `${written} is a loop of links.`);
  return resolveOnWindows(folder, target, true, links + 1);
}

/** Like `below`, in any letter case. The answer has forward slashes, as rules do. */
export function belowOnWindows(root: string, absolute: string): string | undefined {
  if (win32.isAbsolute(root) !== win32.isAbsolute(absolute)) return undefined;
  if (!win32.isAbsolute(root)) {
    // History compares paths from a workspace's root, which may start with `..`.
    const isBelow = slashed(`${absolute}/`)
      .toLowerCase()
      .startsWith(slashed(`${root}/`).toLowerCase());
    return isBelow ? slashed(absolute.slice(root.length + 1)) || '.' : undefined;
  }
  const path = win32.relative(root, absolute);
  const isOutside = win32.isAbsolute(path) || /^\.\.(\\|$)/.test(path);
  return isOutside ? undefined : slashed(path) || '.';
}

const slashed = (path: string) => path.replaceAll('\\', '/');
