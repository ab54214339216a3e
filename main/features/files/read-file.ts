import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { readContent } from '../../platform/snapshots';
import { SHOW_FILE } from './shown-file';

export const readFile =
  (scope: FileScope): Executor<'tool/file/read'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/read', params.path, 'read');
    return {
      summary: `read ${path}`,
      parts: [part],
      prepare: () => ({
        run: async ({ budget = Infinity, mask }) => ({
          data: await mask.run(SHOW_FILE, [readContent(workspace, path), { ...params, path }, budget]),
        }),
      }),
    };
  };
