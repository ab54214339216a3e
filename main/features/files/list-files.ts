import { type Dirent, readdirSync } from 'node:fs';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { inFolder } from '../../platform/anchored';

const MOST_ENTRIES = 10_000;

export const listFiles =
  (scope: FileScope): Executor<'tool/file/list'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/list', params.path ?? '.', 'name');
    return {
      summary: path === '.' ? 'list the workspace' : `list ${path}`,
      parts: [part],
      prepare: () => ({
        run() {
          const found = inFolder(workspace, path, (folder) =>
            readdirSync(folder.at('.'), { withFileTypes: true }),
          );
          const entries = found
            .map((entry) => ({ name: entry.name, type: typeOf(entry) }))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
            .slice(0, MOST_ENTRIES);
          const cut = found.length > MOST_ENTRIES && {
            message: `Only ${MOST_ENTRIES} of ${found.length} entries are listed.`,
          };
          return { data: { path, entries, ...cut } };
        },
      }),
    };
  };

function typeOf(entry: Dirent): string {
  if (entry.isDirectory()) return 'folder';
  return entry.isFile() ? 'file' : entry.isSymbolicLink() ? 'link' : 'special';
}
