import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import { type Aside, isLarge, isMuch, job } from '../../base/aside';
import { decodeText, encodeLike } from '../../base/text';
import type { Executor, Operation } from '../../core/gate/executor';
import { holdsBack } from '../../core/policy/decide';
import type { FileScope } from '../../core/policy/file-scope';
import { readSnapshot, type Snapshot } from '../../platform/snapshots';
import type { Editor } from '../history/feature';
import { largestAfter, replaceEach, type Replacement } from './replace-text';
import { assertRewritable, editOf } from './rewriting';

export const patchFile =
  (scope: FileScope, editor: Editor, aside: Aside): Executor<'tool/file/patch'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/patch', params.path, 'write');
    const edits = editsOf(params);
    const guarded =
      part.alwaysAsk?.some(({ power }) => power === 'secrets') ||
      holdsBack(context.policy, { ...part, action: 'tool/file/read' });
    return {
      summary: `edit ${path}`,
      parts: [part],
      exclusive: true,
      async prepare() {
        const before = readSnapshot(workspace, path);
        try {
          const large = isLarge(edits) || isMuch(largestAfter(before.bytes.length, edits));
          const bytes = await aside.run(PATCHED_BYTES, [path, before, edits], large);
          return editor.plan(workspace, [editOf(path, before, bytes)], { path });
        } catch (error) {
          if (guarded && error instanceof ReinsError) return failingOperation(edits, error);
          throw error;
        }
      },
    };
  };

export const PATCHED_BYTES = job('patched bytes', (path: string, before: Snapshot, edits: Replacement[]) => {
  const bytes = encodeLike(before.bytes, replaceEach(path, decodeText(path, before.bytes), edits));
  assertRewritable(path, before, bytes);
  return bytes;
});

export function editsOf({
  edits,
  old_text,
  new_text,
  replace_all,
}: Params<'tool/file/patch'>): Replacement[] {
  if (edits && (old_text ?? new_text ?? replace_all) === undefined) return edits;
  if (!edits && old_text !== undefined && new_text !== undefined)
    return [{ old_text, new_text, replace_all }];
  throw new ReinsError(
    'INVALID_PARAMS',
    'Give either old_text and new_text, or a list of edits that each have them.',
  );
}

/** A quick "no match" would let an agent guess a guarded file piece by piece, so a person sees the attempt first. */
function failingOperation(edits: Replacement[], error: ReinsError): Operation {
  return {
    preview: () => [
      { kind: 'warning', text: `Nothing will change. Approving only tells the agent: ${error.message}` },
      ...edits.map(({ old_text }): Block => ({
        kind: 'code',
        label: 'The text that it looked for',
        text: old_text,
      })),
    ],
    basis: { state: error.message },
    run: () => ({ error }),
  };
}
