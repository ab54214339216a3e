import { ReinsError } from '../../../shared/errors';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { foldName } from '../../platform/paths';
import { readSnapshot, readSnapshotIfAny } from '../../platform/snapshots';
import type { Editor } from '../history/feature';

export const moveFile =
  (scope: FileScope, editor: Editor): Executor<'tool/file/move'> =>
  (params, context) => {
    const from = scope.target(context, 'tool/file/move', params.from, 'write', false);
    const to = scope.target(context, 'tool/file/move', params.to, 'write', false);
    const { workspace } = from;
    return {
      summary: `move ${from.path} to ${to.path}`,
      parts: [from.part, to.part],
      exclusive: true,
      prepare() {
        const file = readSnapshot(workspace, from.path);
        if (readSnapshotIfAny(workspace, to.path)) {
          // Where letter case is ignored, these are one file, and deleting the one would lose it.
          const advice =
            foldName(from.path) === foldName(to.path)
              ? `It may be ${from.path} itself, so move that to a third name first.`
              : 'Delete it first, or choose another name.';
          throw new ReinsError('ALREADY_EXISTS', `${to.path} already exists. ${advice}`);
        }
        const edits = [
          { path: to.path, before: undefined, after: file },
          { path: from.path, before: file, after: undefined },
        ];
        const rows: [string, string][] = [
          ['From', from.path],
          ['To', to.path],
        ];
        return {
          ...editor.plan(workspace, edits, { from: from.path, to: to.path }),
          preview: () => [{ kind: 'facts', rows }],
        };
      },
    };
  };
