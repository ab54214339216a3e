import type { Work } from '../../../../shared/console/history';
import type { Workspace } from '../../../core/sessions/workspaces';
import { foldersAbove, isBareFolder } from './entry';
import { unitOf } from './git-paths';
import type { Entered, Journal, Recorded } from './journal';

export interface Selection {
  workspace: Workspace;
  actions: Entered[];
  /** In order, without those that have been taken back. */
  changes: Recorded[];
  undone: { change: Recorded; by: string }[];
  notes: string[];
}

export const withoutSlash = (path: string) => path.replace(/(?<=.)\/$/, '');

/** The changes that some work names. Undefined if none is kept. */
export function select(
  { trace, session = '', since, root, paths }: Work,
  journal: Journal,
): Selection | undefined {
  const named =
    trace === undefined
      ? journal
          .ofSession(session)
          .filter(
            ({ kind, workspace }) =>
              kind !== 'rollback' && (root ? workspace.root === root : !workspace.parentRoot),
          )
      : [journal.find(trace) ?? []].flat();
  const actions = named.filter(({ state }) => state !== 'dropped');
  const workspace = actions.at(-1)?.workspace;
  if (!workspace) return undefined;

  const wanted = paths && new Set(paths.map(withoutSlash));
  const above = new Set([...(wanted ?? [])].flatMap(foldersAbove));
  const all = actions
    .flatMap((action) => journal.changesOf(action.trace, since))
    .filter(
      (change) =>
        !wanted || wanted.has(unitOf(change.path)) || (above.has(change.path) && isBareFolder(change)),
    )
    .sort((a, b) => a.id - b.id);
  const selection: Selection = { workspace, actions, changes: [], undone: [], notes: [] };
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
