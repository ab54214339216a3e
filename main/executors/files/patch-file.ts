import { messageOf, ReinsError } from '../../../shared/errors';
import type { Executor, Plan } from '../executor';
import { editPlan } from './edit';
import type { FileScope } from './scope';
import { readSnapshot } from './snapshots';
import { decodeText, replaceText } from './text';

export const patchFile =
  (scope: FileScope): Executor<'tool/file/patch'> =>
  (params, context) => {
    const target = scope.target(context, params.path, 'write');
    const { workspace, path } = target;
    const part = target.part('tool/file/patch');
    return {
      summary: `edit ${path}`,
      // A patch is a write, and whether its text matches tells what the file holds.
      parts: [
        part,
        { ...part, action: 'tool/file/write', implied: true },
        { ...part, action: 'tool/file/read', implied: true },
      ],
      exclusive: true,
      prepare() {
        const before = readSnapshot(workspace, path);
        try {
          return editPlan(
            target,
            before,
            Buffer.from(replaceText(path, decodeText(path, before.bytes), params)),
          );
        } catch (error) {
          if (part.alwaysAsk && error instanceof ReinsError) return failingPlan(params.old_text, error);
          throw error;
        }
      },
    };
  };

/** A quick "no match" would let an agent guess a secret piece by piece, so a person sees the attempt first. */
function failingPlan(oldText: string, error: ReinsError): Plan {
  return {
    preview: () => [
      { kind: 'warning', text: `Nothing will change. Approving only tells the agent: ${messageOf(error)}` },
      { kind: 'code', label: 'The text that it looked for', text: oldText },
    ],
    basis: { state: error.code },
    run: () => ({ error }),
  };
}
