import type { Work } from '../../../../shared/console/history';
import type { Workspace } from '../../../core/sessions/workspaces';
import { isSecretByName } from '../../../core/secrets/file-secrets';
import { type Change, foldersAbove, isBareFolder } from './entry';
import { unitOf } from './git-paths';
import type { Entered, Journal, Recorded } from './journal';

export interface Selection {
  workspace: Workspace;
  actions: Entered[];
  /** In order, without those that have been taken back. */
  changes: Recorded[];
  undone: { change: Recorded; by: string }[];
  /** All that its actions did to secret files, whichever part of the work was asked for. */
  secrets: Change[];
  notes: string[];
}

export const withoutSlash = (path: string) => path.replace(/(?<=.)\/$/, '');

/** The actions that some work names, oldest first. A session's rollbacks are not among its work. */
export function actionsOf({ trace, session = '', root }: Work, journal: Journal): Entered[] {
  if (trace !== undefined) return [journal.find(trace) ?? []].flat();
  return journal
    .ofSession(session)
    .filter(
      ({ kind, workspace }) =>
        kind !== 'rollback' && (root ? workspace.root === root : !workspace.parentRoot),
    );
}

/** Their changes. Undefined if none is kept. */
export function select(work: Work, journal: Journal): Selection | undefined {
  const { since = 0, paths } = work;
  const named = actionsOf(work, journal);
  const actions = named.filter(({ state }) => state !== 'dropped');
  const workspace = actions.at(-1)?.workspace;
  if (!workspace) return undefined;

  const wanted = paths && new Set(paths.map(withoutSlash));
  const above = new Set([...(wanted ?? [])].flatMap(foldersAbove));
  const everything = actions.flatMap((action) => journal.changesOf(action.trace));
  const secrets = everything.filter(({ path }) => isSecretByName(path));
  const all = everything
    .filter(({ at }) => at >= since)
    .filter(
      (change) =>
        !wanted || wanted.has(unitOf(change.path)) || (above.has(change.path) && isBareFolder(change)),
    )
    .sort((a, b) => a.id - b.id);
  const selection: Selection = { workspace, actions, changes: [], undone: [], secrets, notes: [] };
  const undoerOf = journal.undoers();
  for (const change of all) {
    const by = undoerOf(change);
    if (by) selection.undone.push({ change, by });
    else selection.changes.push(change);
  }

  if (named.length > actions.length)
    selection.notes.push('Some earlier changes of this session are no longer kept.');
  if (actions.some(({ state, kind }) => state === 'open' && kind === 'background'))
    selection.notes.push('A command is still running in the background, and may change files again.');
  return selection;
}
