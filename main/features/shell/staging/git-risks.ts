import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { smallText, statsOf } from '../../../platform/file-probes';
import type { Git } from '../../../platform/git';
import { below, foldName } from '../../../platform/paths';
import { viewOf } from '../../../platform/sandbox/back-end';
import * as layout from './git-layout';
import { readSettings, riskyKeys } from './git-settings';
import { type Change, type StagedFolder } from './staged-folder';
import { isFile } from './tree';

/** Why a person must decide, and the change to show them. */
export interface Risk {
  reason: string;
  change?: Change;
  /** Where the earlier content is, if it is not the real file's. */
  original?: string;
  /** The git folder that would be lost. */
  lost?: string;
}

/** What a change to a git folder is judged with. */
export interface Judging {
  root: string;
  git: Git | undefined;
  /** Whether a confined command can write at this path. */
  isWritable: (path: string) => boolean;
}

const shown = (root: string, path: string) => below(root, path) ?? path;

/**
 * Why a change to a git folder would make git run a program, or act somewhere else. It follows the path in a sentence.
 * `original` is where a settings file's earlier content is.
 */
export async function whyRisky(
  change: Change,
  original: string,
  judging: Judging,
): Promise<string | undefined> {
  const { name, path, source, before, after } = change;
  if (after?.startsWith('link ')) return 'is a link, which could lead git anywhere';
  if ([before, after].every((state) => state === undefined || state === 'folder')) return undefined;
  if (/(^|\/)hooks\/[^/]+\.sample$/.test(name)) return undefined;
  const text = isFile(after) ? smallText(source) : '';

  if (foldName(basename(name)) === 'commondir') {
    const usual =
      /^(modules\/.+\/)?worktrees\/[^/]+\/commondir$/.test(name) && /^(\.\.\/\.\.\n?)?$/.test(text ?? '?');
    return usual ? undefined : 'leads git to the settings and hooks of another folder';
  }
  if (layout.isSettingsFile(name) && isFile(after) && judging.git) {
    const keys = await Promise.all([
      readSettings(judging.git, original),
      readSettings(judging.git, source),
    ]).then(
      ([was, is]) => riskyKeys(was, is, { ...judging, file: path }),
      () => ['text that git cannot read'],
    );
    return keys.length > 0 ? `changes ${keys.join(', ')}, which is not known to be harmless` : undefined;
  }
  if (layout.RUNS_PROGRAMS.test(foldName(name))) {
    const isRef =
      layout.UNDER_REFS.test(name) && !after?.includes('executable') && layout.REF_CONTENT.test(text ?? '?');
    return isRef ? undefined : 'is something that git runs or obeys';
  }
  const work = layout.UNFINISHED_WORK.find((file) => file.name.test(foldName(name)));
  return work && isFile(after) && (text === undefined || work.runs.test(text))
    ? 'runs a program when the work is continued'
    : undefined;
}

/** The stores whose objects the command tried to remove. */
export function emptiedStores({ real, copy, stores }: StagedFolder): string[] {
  return stores.filter((store) =>
    layout.STORE.test(store)
      ? !smallText(join(copy, store, layout.ALTERNATES))?.startsWith(`${viewOf(join(real, store))}\n`)
      : !statsOf(join(copy, store)),
  );
}

/** Whether the changes would leave a repository deleted, unreadable, or with no branch. */
export function lossRisk(folder: StagedFolder, changes: Change[], root: string): Risk | undefined {
  const [emptied] = emptiedStores(folder);
  if (emptied !== undefined) {
    return {
      reason: `It deletes ${shown(root, join(folder.real, emptied))}, and with it the repository's history.`,
    };
  }
  const broken = changes.find(breaksRepository);
  if (broken)
    return { reason: `It deletes or damages ${shown(root, broken.path)}, which git cannot work without.` };
  const touchesBranches = changes.some(({ name }) => /^(refs\/heads\/|packed-refs$)/.test(name));
  const hadBranch = folder.base.some(([name, { real }]) => /^refs\/heads\//.test(name) && isFile(real));
  if (touchesBranches && (hadBranch || hasPackedBranch(folder.real)) && !hasBranch(folder, changes)) {
    return { reason: `It deletes every branch of ${shown(root, folder.real)}.` };
  }
  return undefined;
}

export function breaksRepository({ name, path, source, before, after }: Change): boolean {
  if (before === undefined) return false;
  if (/^worktrees\/[^/]+\/HEAD$/.test(name) && after === undefined) {
    // Git prunes the record of a work tree that it cannot see, and the sandbox hides some.
    const pointer = smallText(join(dirname(path), 'gitdir'));
    return pointer !== undefined && statsOf(pointer.trimEnd()) !== undefined;
  }
  if (/^(refs|reftable)$/.test(name)) return true;
  const start = isFile(after) ? startOf(source) : undefined;
  if (/^(modules\/.+\/|worktrees\/[^/]+\/)?HEAD$/.test(name) && !/(^|\/)(refs|logs)\//.test(name)) {
    return !/^(ref: refs\/|[\da-f]{40})/.test(start ?? '');
  }
  if (name === 'reftable/tables.list') return !start;
  if (start === undefined) return false;
  if (name === 'index') return !start.startsWith('DIRC');
  if (name === 'packed-refs') return !/^(# pack-refs|[\da-f]{40})/.test(start);
  return /^refs\//.test(name) && !/^(ref: refs\/|[\da-f]{40})/.test(start);
}

function hasBranch({ base, copy }: StagedFolder, changes: Change[]): boolean {
  const names = [...base.map(([name]) => name), ...changes.map(({ name }) => name)];
  return (
    names.some((name) => /^refs\/heads\//.test(name) && statsOf(join(copy, name))?.isFile()) ||
    hasPackedBranch(copy)
  );
}

/** A list that is too long to read holds one. */
function hasPackedBranch(folder: string): boolean {
  const list = join(folder, 'packed-refs');
  return statsOf(list) !== undefined && smallText(list)?.includes(' refs/heads/') !== false;
}

function startOf(file: string): string {
  const [descriptor, buffer] = [openSync(file, 'r'), Buffer.alloc(64)];
  try {
    return buffer.toString('latin1', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** A worktree that Reins opened shares its repository with the user. Its own are its record, branch and stashes. */
export function sharedRisk(folder: StagedFolder, changes: Change[], own: string): Risk | undefined {
  const ref = /^ref: (refs\/heads\/(.+))/.exec(smallText(join(own, 'HEAD')) ?? '');
  const stashesOfOthers = (at: string) =>
    (smallText(join(at, layout.STASHES)) ?? '')
      .split('\n')
      .filter((line) => line !== '' && /\t(?:WIP on|On) ([^:]+):/.exec(line)?.[1] !== ref?.[2])
      .map((line) => line.split(' ')[1])
      .join();
  const isOwn = ({ name, path, before, after }: Change) =>
    [before, after].every((state) => state === undefined || state === 'folder') ||
    below(own, path) !== undefined ||
    /^(rr-cache|lfs)\//.test(name) ||
    (ref !== null && [ref[1], `logs/${ref[1]}`].includes(name)) ||
    (/^(logs\/)?refs\/stash$/.test(name) && stashesOfOthers(folder.real) === stashesOfOthers(folder.copy)) ||
    // Deleting any ref rewrites this list, and creates it if there was none.
    (name === 'packed-refs' &&
      before === undefined &&
      /^(#.*\n)?$/.test(smallText(join(folder.copy, name)) ?? '?'));
  const shared = changes.filter((change) => !isOwn(change)).map(({ name }) => name);
  return shared.length > 0
    ? {
        reason: `It changes ${shared.slice(0, 5).join(', ')} in the repository that this worktree shares with you.`,
      }
    : undefined;
}
