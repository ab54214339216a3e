import { basename, dirname, join } from 'node:path';
import { statsOf } from '../../../platform/file-probes';
import type { Git } from '../../../platform/git';
import { isSettingsFile, SCRATCH } from './git-layout';
import { mergeSettings, readSettings } from './git-settings';
import { type Change, originalOf, type StagedFolder } from './staged-folder';
import { isFile, stateOf } from './tree';

/** Somebody else changed this path while the command ran, and the two changes do not fit together. */
export class Clash extends Error {
  constructor(readonly path: string) {
    super(`${path} was changed by somebody else meanwhile.`);
  }
}

/**
 * Fits a command's changes to the real folder as it is now, or throws a `Clash`. Each change that it gives expects
 * exactly the present state.
 */
export async function reconcile(
  folder: StagedFolder,
  changes: Change[],
  git: Git | undefined,
): Promise<Change[]> {
  const fitted: Change[] = [];
  for (const change of changes) {
    const now = stateOf(change.path);
    if (now === change.after) continue;
    const fit =
      folder.kind === 'git' && git ? await fitGitFile(folder, change, git, now === change.before) : undefined;
    if (fit === 'dropped') continue;
    if (fit) fitted.push({ ...fit, before: now });
    else if (now === change.before) fitted.push(change);
    else throw new Clash(change.path);
  }
  return folder.kind === 'git' ? [...fitted, ...premisesOf(folder, changes, fitted)] : fitted;
}

async function fitGitFile(
  folder: StagedFolder,
  change: Change,
  git: Git,
  untouched: boolean,
): Promise<Change | 'dropped' | undefined> {
  const { name, path, source, after } = change;
  const original = originalOf(folder, name);
  if (isSettingsFile(name) && isFile(after)) {
    if (untouched && stateOf(original) === change.before) return change;
    const merged = `${original}.merged`;
    const versions = { before: await readSettings(git, original), after: await readSettings(git, source) };
    if (!(await mergeSettings(git, versions, path, merged))) throw new Clash(path);
    return { ...change, source: merged, after: stateOf(merged) };
  }
  // The user's git holds the index's lock for as long as their editor shows a commit's message.
  if (untouched && !statsOf(`${path}.lock`)) return undefined;
  if (SCRATCH.test(name)) return 'dropped';
  if (basename(name) !== 'index' || !isFile(after) || !isFile(change.before)) return undefined;
  // Even `git status` rewrites the index, so two versions are compared by what they stage.
  const [base, ours, theirs] = await Promise.all(
    [original, source, path].map(async (index) =>
      (await stagedEntries(git, dirname(path), index)).join('\0'),
    ),
  );
  if (ours === base || ours === theirs) return 'dropped';
  return theirs === base ? change : undefined;
}

/** Each as `mode id stage<tab>path`. */
export function stagedEntries(git: Git, gitFolder: string, index: string): Promise<string[]> {
  const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: git.folder, GIT_INDEX_FILE: index };
  return git.names(['ls-files', '--stage', '-z'], { env });
}

/**
 * A ref can also move by being packed, and a commit is meant for the branch that was checked out. So where a command
 * moves a ref, these files must still be as they were. Each is given as a change that changes nothing.
 */
function premisesOf({ real, base }: StagedFolder, changes: Change[], fitted: Change[]): Change[] {
  const states = new Map(base);
  const names = fitted.flatMap(({ name, before, after }) => {
    const repository = /^(modules\/.+?\/)?(?=refs\/)/.exec(name)?.[0];
    if (repository !== undefined && [before, after].some(isFile)) return join(repository, 'packed-refs');
    return /(^|\/)logs\/HEAD$/.test(name) ? join(dirname(dirname(name)), 'HEAD') : [];
  });
  return [...new Set(names)]
    .filter((name) => !changes.some((change) => change.name === name))
    .map((name) => {
      const [path, state] = [join(real, name), states.get(name)?.real];
      return { name, path, source: path, before: state, after: state };
    });
}
