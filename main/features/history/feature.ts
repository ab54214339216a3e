import type { workMethods } from '../../../shared/console/work';
import { createIntent } from '../../../shared/intent';
import type { Parts } from '../../control-plane';
import { keptFor, previewUndo } from './undo';
import { maskAll } from '../../core/secrets/redactor';
import type { Handlers } from '../../core/console/handlers';

export function workHandlers({ shell, undo, calls, redactor, person }: Parts): Handlers<typeof workMethods> {
  return {
    backgroundCommands: () => shell.background.list(),
    stopBackgroundCommand: ({ handle }) => shell.background.stop(handle),
    undoPreview({ id }) {
      const kept = undo.find(id);
      return kept ? maskAll(previewUndo(kept), redactor.maskFor(kept.workspace.root)) : null;
    },
    undo: ({ id, paths }) =>
      calls.perform(
        createIntent('tool/file/undo', { trace: id, paths }),
        keptFor(undo, id).workspace,
        person(),
      ),
  };
}
