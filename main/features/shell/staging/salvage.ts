import { cpSync, mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { smallText, statsOf } from '../../../platform/file-probes';
import type { Git } from '../../../platform/git';
import { STASHES, STORE } from './git-layout';
import { addObjects } from './landing';
import { stagedEntries } from './reconcile';
import { type Change, changesIn, originalOf, type StagedFolder } from './staged-folder';
import { isFile } from './tree';

/** What exists only in a stage until it lands. It is plain data, so that it outlasts a crash. */
export interface Unlanded {
  root: string;
  keptIn: string;
  folders: StagedFolder[];
  /** Changes to protected files that have been taken back, and may be the user's own. */
  held: Change[];
}

/** Copies the new files below `keptIn`, as they would lie below `root`. A link could lead the next copy elsewhere. */
export function keepCopies(root: string, changes: Change[], keptIn: string): void {
  for (const { path, source, after } of changes) {
    if (!isFile(after)) continue;
    mkdirSync(keptIn, { recursive: true, mode: 0o700 });
    cpSync(source, join(keptIn, relative(root, path)));
  }
}

/** A file that the command moved into a folder of settings is nowhere else. */
export async function keepFiles({ root, keptIn, folders, held }: Unlanded): Promise<void> {
  keepCopies(root, held, keptIn);
  for (const folder of folders.filter(({ kind }) => kind === 'settings'))
    keepCopies(root, (await changesIn(folder)).changes, keptIn);
}

/**
 * A stash has taken work out of the work tree, so it must outlast the copy that holds it. It goes on top of the real
 * repository's stashes, with which it cannot clash. Gives whether there was one.
 */
export async function keepStashes({ folders }: Unlanded, git: Git): Promise<boolean> {
  let kept = false;
  for (const folder of folders) {
    for (const repository of folder.stores.filter((store) => STORE.test(store)).map(dirname)) {
      const log = join(repository, STASHES);
      const known = new Map([...stashesIn(originalOf(folder, log)), ...stashesIn(join(folder.real, log))]);
      const made = stashesIn(join(folder.copy, log)).filter(([id]) => !known.has(id));
      if (made.length > 0) await addObjects(folder, (await changesIn(folder)).objects);
      for (const [id, message] of made) {
        await git.bytes(['update-ref', '--create-reflog', '-m', message, 'refs/stash', id], {
          env: { GIT_DIR: join(folder.real, repository) },
        });
        kept = true;
      }
    }
  }
  return kept;
}

function stashesIn(log: string): [id: string, message: string][] {
  const lines = (smallText(log) ?? '').matchAll(/^[\da-f]+ ([\da-f]{40,64}) [^\t\n]*\t(.+)$/gm);
  return [...lines].map(([, id = '', message = '']) => [id, message]);
}

/** The files that git rewrote, as a switch, merge or reset does, for an index that is not going to land. */
export async function checkedOut(
  folder: StagedFolder,
  changes: Change[],
  { own, workTree }: { own: string; workTree: string },
  git: Git,
): Promise<string[]> {
  const nameOf = (file: string) => relative(folder.real, join(own, file));
  const indexes = [originalOf(folder, nameOf('index')), join(folder.copy, nameOf('index'))];
  const hasMoved = changes.some(({ name }) => [nameOf('HEAD'), nameOf('ORIG_HEAD')].includes(name));
  if (!hasMoved || !indexes.every((index) => statsOf(index)?.isFile())) return [];
  const [was, is] = await Promise.all(
    indexes.map(async (index) => new Set(await stagedEntries(git, own, index))),
  );
  return [...(was ?? []), ...(is ?? [])]
    .filter((entry) => was?.has(entry) !== is?.has(entry))
    .map((entry) => join(workTree, entry.slice(entry.indexOf('\t') + 1)));
}
