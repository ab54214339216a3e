import { posix } from 'node:path';
import { joinAsWritten } from '../../../platform/paths';

export interface FileEntry {
  kind: 'file';
  mode: number;
  size: number;
  /** Its id in `Contents`. */
  content: string;
  owner?: { uid: number; gid: number };
}

/** What is at one path at one moment. Undefined stands for nothing. */
export type Entry =
  | FileEntry
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode: number }
  /** A ref of git's, whether it is a file of its own or a line of `packed-refs`. */
  | { kind: 'ref'; value: string }
  /** Something whose content history does not hold. `why` completes "it …", and `stamp` changes when it does. */
  | { kind: 'unheld'; folder: boolean; why: string; stamp: string };

/** Paths are written with slashes, from the workspace's root, which is `.`. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export function same(a: Entry | undefined, b: Entry | undefined): boolean {
  return identityOf(a) === identityOf(b);
}

function identityOf(entry: Entry | undefined): string | undefined {
  return entry?.kind === 'file' ? `${entry.mode} ${entry.content}` : JSON.stringify(entry);
}

export const isFolder = (entry: Entry | undefined) =>
  entry?.kind === 'folder' || (entry?.kind === 'unheld' && entry.folder);

export const contentOf = (entry: Entry | undefined) => (entry?.kind === 'file' ? entry.content : undefined);

export const childOf = (folder: string, name: string) =>
  folder === '.' ? name : joinAsWritten(folder, name);

/** Nearest first, without the root. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [folder, ...foldersAbove(folder)];
}

/** A folder that came or went. That is told by its files, if it has any. */
export function isBareFolder({ before, after }: Change): boolean {
  return (!before || !after) && (before ?? after)?.kind === 'folder';
}

/** As people are shown it: a folder ends with a slash. */
export function shownPath({ path, before, after }: Change): string {
  return [before, after].every((entry) => !entry || isFolder(entry)) ? `${path}/` : path;
}

export const byPath = (a: { path: string }, b: { path: string }) =>
  Number(a.path > b.path) - Number(a.path < b.path);

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
