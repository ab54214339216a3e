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

const DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³])$/i;

/** The one way to write the path that Windows would open. It looks at no file. */
export function plainWindowsPath(base: string, written: string): string {
  const spelled = SPELLINGS.reduce(
    (path, [form, plain]) => path.replace(form, plain),
    written.replaceAll('/', '\\'),
  );
  if (/^\\\\[?.]\\/.test(spelled))
    throw new ReinsError('INVALID_PARAMS', `${written} names a device. Use a path with a drive letter.`);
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

/** Where a path leads, whether or not the end exists, with the letter case and long names that the disk has. */
export function resolveOnWindows(base: string, written: string, followLast: boolean, links = 0): string {
  const path = plainWindowsPath(base, written);
  const parent = win32.dirname(path);
  // Looking at a share that an agent has named would send it the user's sign-in.
  if (parent === path || (path.startsWith('\\\\') && win32.parse(path).root !== win32.parse(base).root))
    return path;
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
  const path = win32.relative(root, absolute);
  const isOutside = !win32.isAbsolute(absolute) || win32.isAbsolute(path) || /^\.\.(\\|$)/.test(path);
  return isOutside ? undefined : path.replaceAll('\\', '/') || '.';
}
