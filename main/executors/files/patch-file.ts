import { ReinsError } from '../../../shared/errors';
import { holdsBack } from '../../policy/decide';
import type { Executor, Plan } from '../executor';
import { type Editor, rewriting } from './editor';
import type { FileScope } from './scope';
import { readSnapshot } from './snapshots';
import { decodeText, replaceText } from './text';

export const patchFile =
  (scope: FileScope, editor: Editor): Executor<'tool/file/patch'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/patch', params.path, 'write');
    const guarded =
      part.alwaysAsk?.some(({ power }) => power === 'secrets') ||
      holdsBack(context.standing, { ...part, action: 'tool/file/read' });
    return {
      summary: `edit ${path}`,
      parts: [part],
      exclusive: true,
      prepare() {
        const before = readSnapshot(workspace, path);
        try {
          const text = replaceText(path, decodeText(path, before.bytes), params);
          return editor.plan(workspace, [rewriting(path, before, Buffer.from(text))], { path });
        } catch (error) {
          if (guarded && error instanceof ReinsError) return failingPlan(params.old_text, error);
          throw error;
        }
      },
    };
  };

/** A quick "no match" would let an agent guess a guarded file piece by piece, so a person sees the attempt first. */
function failingPlan(oldText: string, error: ReinsError): Plan {
  return {
    preview: () => [
      { kind: 'warning', text: `Nothing will change. Approving only tells the agent: ${error.message}` },
      { kind: 'code', label: 'The text that it looked for', text: oldText },
    ],
    basis: { state: error.code },
    run: () => ({ error }),
  };
}
