import { readdirSync, readFileSync, statSync, type Dirent, type Stats } from 'node:fs';
import { below, isOnOtherMachine, pathFrom, resolvePath } from '../../../platform/paths';
import { fromBash } from '../../../platform/shells';
import { hasWildcard, reveal, type Token } from './words';

/** One argument as a program would receive it. */
export interface Argument {
  text: string;
  /** False if it is only a best guess. */
  exact: boolean;
  /** It came from a wildcard, so bash may pass it in another position, or not at all. */
  matched?: true;
}

export const MOST_ENTRIES = 50_000;
const MOST_MATCHES = 2000;
const LARGEST_TEXT = 256 * 1024;

/** Lists folders for one command line, up to `MOST_ENTRIES` names in all. */
export class Folders {
  private left = MOST_ENTRIES;

  /** Undefined if the names cannot all be known. */
  list(folder: string): Dirent[] | undefined {
    if (this.left < 0) return undefined;
    try {
      const entries = statOf(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
      this.left -= entries.length + 1;
      // A name that is not UTF-8 cannot be looked up again.
      return this.left < 0 || entries.some(({ name }) => name.includes('\uFFFD')) ? undefined : entries;
    } catch {
      return undefined;
    }
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined unless `path` is a small regular file that can be read. */
export function smallText(path: string): string | undefined {
  const stats = statOf(path);
  try {
    return stats?.isFile() && stats.size <= LARGEST_TEXT ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for a loop of links. */
export function realPath(base: string, path: string, followLast = true): string | undefined {
  try {
    return resolvePath(base, fromBash(path), followLast);
  } catch {
    return undefined;
  }
}

/** Every argument that `token` could become in `cwd`. It may list more than bash would, never fewer. */
export function expand(token: Token, cwd: string, root: string, folders: Folders): Argument[] {
  return token.patterns.flatMap((pattern): Argument[] => {
    const text = reveal(pattern);
    let exact = token.exact;
    if (!hasWildcard(pattern)) return [{ text, exact }];

    let paths = [''];
    // eslint-disable-next-line no-restricted-syntax -- This is a shell pattern.
    for (const [at, segment] of pattern.split('/').entries()) {
      paths = paths.flatMap((path) => {
        const prefix = at === 0 ? '' : `${path}/`;
        if (!hasWildcard(segment)) return [prefix + reveal(segment)];
        const folder = realPath(cwd, prefix);
        const names =
          folder === undefined || isOnOtherMachine(root, folder)
            ? undefined
            : folders.list(folder)?.map(({ name }) => name);
        if (!names || below(root, folder ?? '') === undefined) exact = false;
        // Before version 5.2, bash lets `.*` match `..`.
        return ['.', '..', ...(names ?? [])]
          .filter((name) => (segment.startsWith('.') || !name.startsWith('.')) && couldMatch(segment, name))
          .map((name) => prefix + name);
      });
      if (paths.length > MOST_MATCHES) [paths, exact] = [paths.slice(0, MOST_MATCHES), false];
    }
    if (paths.length === 0) return [{ text, exact }];
    // If bash matches less than this did, it passes the pattern itself.
    if (statOf(pathFrom(cwd, fromBash(text)))) paths.push(text);
    return [...new Set(paths)].sort().map((path) => ({ text: path, exact, matched: true }));
  });
}

/** What `?` and brackets match depends on the locale, so both are widened to `*`. */
export function couldMatch(pattern: string, name: string): boolean {
  const widened = pattern.replace(/\[.*\]/s, '*');
  return matchesRuns(widened.split(/[*?]/).map(reveal), name);
}

/** Whether `name` is these runs of text with anything between them. It never backtracks. */
export function matchesRuns([first = '', ...rest]: string[], name: string): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const run of rest) {
    at = name.indexOf(run, at);
    if (at < 0) return false;
    at += run.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}
