import { ReinsError } from '../../../shared/errors';
import { decodeText, replaceText } from '../../base/text';
import type { Executor, Operation } from '../../core/gate/executor';
import { holdsBack } from '../../core/policy/decide';
import type { FileScope } from '../../core/policy/file-scope';
import { readSnapshot } from '../../platform/snapshots';
import type { Editor } from '../history/feature';
import { rewriting } from './rewriting';

export const patchFile =
  (scope: FileScope, editor: Editor): Executor<'tool/file/patch'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/patch', params.path, 'write');
    const guarded =
      part.alwaysAsk?.some(({ power }) => power === 'secrets') ||
      holdsBack(context.policy, { ...part, action: 'tool/file/read' });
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
          if (guarded && error instanceof ReinsError) return failingOperation(params.old_text, error);
          throw error;
        }
      },
    };
  };

/** A quick "no match" would let an agent guess a guarded file piece by piece, so a person sees the attempt first. */
function failingOperation(oldText: string, error: ReinsError): Operation {
  return {
    preview: () => [
      { kind: 'warning', text: `Nothing will change. Approving only tells the agent: ${error.message}` },
      { kind: 'code', label: 'The text that it looked for', text: oldText },
    ],
    basis: { state: error.code },
    run: () => ({ error }),
  };
}
