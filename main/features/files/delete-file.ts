import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { readSnapshot } from '../../platform/snapshots';
import type { Editor } from '../history/feature';

export const deleteFile =
  (scope: FileScope, editor: Editor): Executor<'tool/file/delete'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/delete', params.path, 'write', false);
    return {
      summary: `delete ${path}`,
      parts: [part],
      exclusive: true,
      prepare: () =>
        editor.plan(workspace, [{ path, before: readSnapshot(workspace, path), after: undefined }], { path }),
    };
  };
