import type { UndoPreview } from '../../../shared/console/history';
import { messageOf, ReinsError } from '../../../shared/errors';
import { diffBlock } from '../../core/approvals/diff';
import type { Executor, PersonContext } from '../../core/gate/executor';
import type { Workspace } from '../../core/sessions/workspaces';
import { readSnapshotIfAny, stateOf } from '../../platform/snapshots';
import type { Edit, Editor } from './editor';
import type { UndoEntry, Undoable, UndoStore } from './undo-store';

export const undoFiles =
  (store: UndoStore, editor: Editor): Executor<'tool/file/undo', PersonContext> =>
  ({ trace, paths }) => {
    const { workspace, entries } = keptFor(store, trace);
    return {
      summary: `undo the changes of ${trace} to ${paths.join(', ')}`,
      parts: [],
      exclusive: true,
      prepare() {
        const edits = [...new Set(paths)].map((path) => {
          const entry = entries.find((candidate) => candidate.path === path);
          if (!entry) throw new ReinsError('NOT_FOUND', `That action did not change ${path}.`);
          return reversal(workspace, entry);
        });
        return editor.plan(workspace, edits);
      },
    };
  };

export function keptFor(store: UndoStore, trace: string): Undoable {
  const kept = store.find(trace);
  if (!kept) throw new ReinsError('NOT_FOUND', 'Nothing is kept to undo that action.');
  return kept;
}

export function previewUndo({ workspace, by, entries }: Undoable): UndoPreview {
  const files = entries.map((entry) => {
    const { path, change } = entry;
    try {
      const { before, after } = reversal(workspace, entry);
      return { path, change, undo: diffBlock(path, before?.bytes, after?.bytes) };
    } catch (error) {
      return { path, change, obstacle: messageOf(error) };
    }
  });
  return { by, files };
}

function reversal(workspace: Workspace, { path, change, before, after }: UndoEntry): Edit {
  if (!before && change !== 'created') {
    throw new ReinsError(
      'UNSUPPORTED',
      `What ${path} held before is not known: it was ignored by git, outside a repository, too large, or not a plain file.`,
    );
  }
  const current = readSnapshotIfAny(workspace, path);
  if (stateOf(current) !== after)
    throw new ReinsError('FILE_CHANGED', `${path} has changed since, so it is left as it is.`);
  return { path, before: current, after: before };
}
