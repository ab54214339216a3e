import type { historyMethods } from '../../../shared/console/history';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { maskAll } from '../../core/secrets/redactor';
import type { Needs } from '../services';
import { Editor, tidyAfterCrash } from './editor';
import { Observer } from './observer';
import { keptFor, previewUndo, undoFiles } from './undo';
import { UndoStore } from './undo-store';

export type { Edit, Editor } from './editor';
export type { Observer } from './observer';

export interface History extends Feature {
  /** Makes a file tool's changes, so that they can be undone. */
  editor: Editor;
  /** Finds what a command changed, so that it can be undone. */
  observer: Observer;
}

/** What actions changed, and taking it back. `interrupted` are the traces that the last run left unfinished. */
export function startHistory(
  needs: Needs<'dataFolder' | 'keys' | 'clock' | 'toolchain' | 'env' | 'redactor' | 'reader' | 'gate'>,
  interrupted: string[],
): History {
  const { dataFolder, keys, clock, toolchain, env, redactor, reader, gate } = needs;
  const store = new UndoStore(dataFolder, keys.derive('undo'), clock);
  const editor = new Editor(store);
  const methods: Handlers<typeof historyMethods> = {
    changes: () => null,
    rollbackPreview: () => null,
    rollback() {
      throw new ReinsError('NOT_FOUND', 'Nothing is kept to roll that back.');
    },
    undoPreview({ id }) {
      const kept = store.find(id);
      return kept ? maskAll(previewUndo(kept), redactor.maskFor(kept.workspace.root)) : null;
    },
    async undo({ id, paths }, by) {
      const intent = createIntent('tool/file/undo', { trace: id, paths });
      const { workspace } = keptFor(store, id);
      await gate.perform({ intent, by, workspace, sessionId: (await reader.find(id))?.trace.session_id });
    },
  };
  return {
    editor,
    observer: new Observer(toolchain, store, env),
    actions: { 'tool/file/undo': { person: undoFiles(store, editor) } },
    methods,
    open() {
      tidyAfterCrash(store, interrupted);
      store.trimIfDue();
    },
    close: () => store.close(),
  };
}
