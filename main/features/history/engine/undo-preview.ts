import type { ChangeSet, UndoPreview } from '../../../../shared/console/history';
import type { Block } from '../../../../shared/preview';
import type { FileChange } from '../../../../shared/trace';
import { alreadyUndone, type PreviewedFile } from './rollbacks';

const TOO_MANY: Block = { kind: 'warning', text: 'There are too many changes to show this one.' };

/** One action's own changes, each with what undoing it would do. It has no way to ask, so a clash is an obstacle. */
export function undoPreviewOf(
  byCommand: boolean,
  own: FileChange[],
  planned: PreviewedFile[],
  undone: ChangeSet['undone'],
): UndoPreview {
  const plans = new Map(planned.map((file) => [file.path, file]));
  const takenBack = new Set(undone.map(({ path }) => path));
  const files = own.map(({ path, change }) => {
    const plan = plans.get(path);
    if (!plan)
      return {
        path,
        change,
        obstacle: takenBack.has(path) ? alreadyUndone(path) : `There is nothing of ${path} left to undo.`,
      };
    const obstacle = plan.obstacle ?? (plan.clashes ? plan.question : undefined);
    return obstacle ? { path, change, obstacle } : { path, change, undo: plan.blocks?.[0] ?? TOO_MANY };
  });
  return { by: byCommand ? 'command' : 'tool', files };
}
