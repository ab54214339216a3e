import { z } from 'zod';
import type { historyMethods, UndoPreview, Work } from '../../../shared/console/history';
import { ReinsError } from '../../../shared/errors';
import { createIntent, type Intent } from '../../../shared/intent';
import type { Person } from '../../../shared/trace';
import type { Handlers } from '../../core/console/handlers';
import type { Needs } from '../services';
import type { HistoryThread } from './history-thread';
import { lastingEffects } from './lasting';

const doneSchema = z.object({ trace: z.string(), files: z.number() });

export function historyHandlers(
  history: HistoryThread,
  { redactor, reader, gate }: Needs<'redactor' | 'reader' | 'gate'>,
): Handlers<typeof historyMethods> {
  /** G7: history holds files as they were, so all that leaves it is masked. */
  async function masked<T extends { root: string }>(shown: T): Promise<T> {
    return (await redactor.maskWhenReady(shown.root)).all(shown);
  }
  const previewOf = async (work: Work) => (isKept(work) ? history.call('preview', work) : undefined);

  function isKept({ trace, session }: Work): boolean {
    if ((trace === undefined) === (session === undefined))
      throw new ReinsError('INVALID_PARAMS', 'Name either a trace or a session.');
    return history.inUse;
  }

  async function perform(work: Work, intent: () => Intent, by: Person) {
    const origin = isKept(work) ? await history.call('origin', work) : undefined;
    if (!origin) throw new ReinsError('NOT_FOUND', 'History holds no changes of that work.');
    return doneSchema.parse(
      await gate.perform({ intent: intent(), by, workspace: origin.workspace, sessionId: origin.session }),
    );
  }

  return {
    async changes({ diffs, ...work }) {
      const changes = isKept(work) ? await history.call('changes', work, diffs) : undefined;
      return changes ? masked(changes) : null;
    },
    async rollbackPreview(work) {
      const preview = await previewOf(work);
      if (!preview) return null;
      const { lasting, notes } = work.paths ? { lasting: [], notes: [] } : await lastingEffects(work, reader);
      const files = preview.files.map(({ clashes, ...file }) => file);
      return masked({ root: preview.root, files, lasting, notes: [...preview.notes, ...notes] });
    },
    rollback({ keep, restore, ...work }, by) {
      const { trace, session = '', since, root, paths } = work;
      const intent = () =>
        trace === undefined
          ? createIntent('tool/file/rollback', { session, since, root, paths, keep, restore })
          : createIntent('tool/file/undo', { trace, paths, keep, restore });
      return perform(work, intent, by);
    },
    async undoPreview({ id }) {
      const undoable = history.inUse ? await history.call('undoPreview', id) : undefined;
      if (!undoable) return null;
      const { by, files } = await masked(undoable);
      return { by, files } satisfies UndoPreview;
    },
    undo: async ({ id, paths }, by) =>
      void (await perform({ trace: id }, () => createIntent('tool/file/undo', { trace: id, paths }), by)),
  };
}
