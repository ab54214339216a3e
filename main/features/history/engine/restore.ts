import { posix } from 'node:path';
import { messageOf, ReinsError } from '../../../../shared/errors';
import { discardDraft, NEW_FILE_MODE } from '../../../platform/snapshots';
import { moveEntry, putFile, putFolder, putLink, removeEntry } from '../../../platform/restore';
import type { Contents } from './contents';
import { byPath, type Change, childOf, type Entry, isFolder, same } from './entry';
import { gitPathOf } from './git-paths';
import { withoutRef } from './refs';
import type { Step } from './unit';
import type { WorkspaceFiles } from './workspace-files';

export interface Failure {
  path: string;
  reason: string;
}

/**
 * Takes steps, each only if its path still holds what the step starts from. Taking them again after a crash
 * finishes the work. `look` brings what is known of a path up to date.
 */
export function takeSteps(
  steps: Step[],
  trace: string,
  files: WorkspaceFiles,
  contents: Contents,
  look: (path: string) => void,
): Failure[] {
  const failures = new Map<string, Failure>();
  const attempt = (list: Step[], take: (step: Step) => void) => {
    for (const step of list.filter(({ path }) => !failures.has(path))) {
      try {
        take(step);
      } catch (error) {
        failures.set(step.path, { path: step.path, reason: messageOf(error) });
      }
    }
  };
  const placeOf = (path: string) => {
    const place = files.locate(path);
    if (!place) throw new ReinsError('NOT_FOUND', 'Its repository has gone.');
    return place;
  };
  /** False if the step has been taken already. */
  const isDue = ({ path, before, after }: Change, from: Entry | undefined) => {
    look(path);
    const now = [before, after].some((entry) => entry?.kind === 'ref') ? files.at(path) : files.fileAt(path);
    if (same(now, after) || (isFolder(now) && isFolder(after))) return false;
    if (same(now, from) || (isFolder(now) && isFolder(from))) return true;
    if (!now && isReplaced({ path, before, after })) return false;
    throw new ReinsError('FILE_CHANGED', `${path} changed meanwhile, and was left as it is.`);
  };
  const write = (path: string, text: string) =>
    putFile(...placeOf(path), [Buffer.from(text)], { mode: NEW_FILE_MODE }, trace);

  function moveBack(step: Step): void {
    const { path, from = path, after } = step;
    try {
      if (isDue(step, undefined) && isDue({ path: from, before: after }, after))
        moveEntry(files.workspace, from, path);
    } catch (error) {
      // It is the only copy, so it must not be removed from where it is.
      failures.set(from, { path: from, reason: `It could not be moved to ${path}.` });
      throw error;
    }
  }

  function remove(step: Change): void {
    if (!isDue(step, step.before)) return;
    const git = step.before?.kind === 'ref' ? gitPathOf(step.path) : undefined;
    if (git) {
      const pack = childOf(git.folder, 'packed-refs');
      look(pack);
      if (files.refs.packedIn(git.folder).includes(git.name))
        write(pack, withoutRef(contents.bytes(files.fileAt(pack)).toString(), git.name));
      look(pack);
    }
    if (files.fileAt(step.path)) removeEntry(...placeOf(step.path));
  }

  function put(step: Change): void {
    const { path, before, after } = step;
    if (!isDue(step, isReplaced(step) ? undefined : before)) return;
    // Git leaves the folder `a` behind when the branch `a/b` goes.
    if (after?.kind === 'ref' && isFolder(files.fileAt(path))) removeEntry(...placeOf(path));
    if (after?.kind === 'ref') write(path, `${after.value}\n`);
    else if (after?.kind === 'file') putFile(...placeOf(path), contents.chunks(after), after, trace);
    else if (after?.kind === 'link') putLink(...placeOf(path), after.target, trace);
    else putFolder(...placeOf(path), 0o700);
  }

  const moves = steps.filter(({ from }) => from !== undefined);
  const vacated = new Set(moves.map(({ from }) => from));
  const inward = steps
    .filter(({ from }) => from === undefined)
    .map((step) => (vacated.has(step.path) ? { ...step, before: undefined } : step))
    .sort(byPath);
  const outward = inward.toReversed();
  // A folder gets its own mode last, since that may forbid writing in it.
  attempt(inward, ({ path, before }) => {
    if (before?.kind === 'folder' && (before.mode & 0o700) !== 0o700)
      putFolder(...placeOf(path), before.mode | 0o700);
  });
  attempt(moves, moveBack);
  attempt(
    outward.filter((step) => !step.after || isReplaced(step)),
    remove,
  );
  // Objects come before the refs that need them.
  attempt(
    inward.filter(({ after }) => after && after.kind !== 'ref'),
    put,
  );
  attempt(
    inward.filter(({ after }) => after?.kind === 'ref'),
    put,
  );
  attempt(outward, ({ path, after }) => after?.kind === 'folder' && putFolder(...placeOf(path), after.mode));
  return [...failures.values()];
}

/** A rename cannot put a folder in a file's place, nor the other way round. */
const isReplaced = ({ before, after }: Change) =>
  before !== undefined && after !== undefined && isFolder(before) !== isFolder(after);

/** After a crash: removes what writing to these paths may have left beside them. */
export function discardDrafts(paths: string[], trace: string, files: WorkspaceFiles): void {
  for (const path of new Map(paths.map((each) => [posix.dirname(each), each])).values()) {
    const place = files.locate(path);
    if (place) discardDraft(...place, trace);
  }
}
