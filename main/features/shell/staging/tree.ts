import { chmodSync, lstatSync, readFileSync, readlinkSync, rmSync, type Stats } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '../../../../shared/limits';
import { sha256 } from '../../../base/digest';
import { Pace } from '../../../base/steps';
import { entriesIn, statsOf } from '../../../platform/file-probes';

/** A larger file is told from another by its size alone. */
const LARGEST_HASHED = 256 * MiB;

/** What is at a path. Two paths hold the same thing exactly when their states are equal. */
export type State = 'folder' | 'special' | `link ${string}` | `file ${string}`;

export const isFile = (state: State | undefined) => state?.startsWith('file ') === true;

/** It changes whenever the entry does, and costs no read. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats) => `${ino}:${size}:${mtimeMs}:${ctimeMs}`;

export const fileState = (mode: number, content: Buffer): State =>
  `file ${mode & 0o100 ? 'executable' : 'plain'} ${sha256(content)}`;

export function stateOf(path: string, stats = statsOf(path)): State | undefined {
  if (!stats) return undefined;
  if (stats.isDirectory()) return 'folder';
  if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  if (!stats.isFile()) return 'special';
  return stats.size > LARGEST_HASHED ? `file ${stats.size}` : fileState(stats.mode, readFileSync(path));
}

/**
 * Visits all that is below `root`, each folder before its content, and follows no link. A folder is entered unless
 * `visit` gives false.
 */
export async function walk(root: string, visit: (name: string, stats: Stats) => unknown): Promise<void> {
  const folders = [''];
  const pace = new Pace();
  for (const folder of folders) {
    for (const entry of namesIn(join(root, folder))) {
      const name = join(folder, entry);
      const stats = lstatSync(join(root, name), { throwIfNoEntry: false });
      if (stats && visit(name, stats) !== false && stats.isDirectory()) folders.push(name);
      await pace.rest();
    }
  }
}

function namesIn(folder: string): string[] {
  return statsOf(folder)?.isDirectory() ? entriesIn(folder).map(({ name }) => name) : [];
}

/** Whether a folder is too much to copy for every command. */
export function isLarge(root: string): boolean {
  const folders = [root];
  let [entries, bytes] = [0, 0];
  for (const folder of folders) {
    for (const name of namesIn(folder)) {
      const stats = statsOf(join(folder, name));
      if (++entries > 300 || (bytes += stats?.size ?? 0) > 8 * MiB) return true;
      if (stats?.isDirectory()) folders.push(join(folder, name));
    }
  }
  return false;
}

/** A command can take away its owner's permissions from what it wrote. This gives them back. */
export function makeAccessible(path: string, stats: Stats): void {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if (!stats.isSymbolicLink() && (stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
}

/** Removes a folder that commands have written to, and that none is using. */
export async function removeTree(root: string): Promise<void> {
  await rm(root, { recursive: true, force: true }).catch(async () => {
    await walk(root, (name, stats) => makeAccessible(join(root, name), stats));
    rmSync(root, { recursive: true, force: true });
  });
}
