import { readlinkSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { ReinsError } from '../../shared/errors';

const MOST_LINKS = 40;

/**
 * Where `path` leads from the real folder `base`, following links as the kernel would, whether or not the
 * end exists. This only chooses what to judge; access goes through `anchored.ts`, which follows nothing.
 */
export function resolvePath(base: string, path: string, followLast = true): string {
  let at = path.startsWith('/') ? '/' : base;
  let links = 0;
  const ahead = namesOf(path).reverse();
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const next = name === '..' ? dirname(at) : `${at === '/' ? '' : at}/${name}`;
    const target = name !== '..' && (followLast || ahead.length > 0) ? linkTarget(next) : undefined;
    if (target === undefined) {
      at = next;
      continue;
    }
    if (++links > MOST_LINKS) throw new ReinsError('LINK_LOOP', `${path} is a loop of symbolic links.`);
    if (target.startsWith('/')) at = '/';
    ahead.push(...namesOf(target).reverse());
  }
  return at;
}

/** `absolute` as a path below `root` (`.` for the root itself), or undefined if it is not below it. */
export function below(root: string, absolute: string): string | undefined {
  if (absolute === root) return '.';
  const prefix = root === '/' ? root : `${root}/`;
  return absolute.startsWith(prefix) ? absolute.slice(prefix.length) : undefined;
}

export function namesOf(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    // Whatever is in the way is reported when the path is opened.
    return undefined;
  }
}
