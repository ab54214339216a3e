import { type Dirent, readdirSync, statSync } from 'node:fs';
import { type Aside, isMuch, job } from '../../base/aside';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import type { Workspace } from '../../core/sessions/workspaces';
import { inFolder } from '../../platform/anchored';

const MOST_ENTRIES = 10_000;

export const listFiles =
  (scope: FileScope, aside: Aside): Executor<'tool/file/list'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/list', params.path ?? '.', 'name');
    return {
      summary: path === '.' ? 'list the workspace' : `list ${path}`,
      parts: [part],
      prepare: () => ({
        async run() {
          const { size } = inFolder(workspace, path, (folder) => statSync(folder.at('.')));
          return { data: await aside.run(LIST_FOLDER, [workspace, path], isMuch(size)) };
        },
      }),
    };
  };

export const LIST_FOLDER = job('list a folder', (workspace: Workspace, path: string) => {
  const found = inFolder(workspace, path, (folder) => readdirSync(folder.at('.'), { withFileTypes: true }));
  const entries = found
    .map((entry) => ({ name: entry.name, type: typeOf(entry) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .slice(0, MOST_ENTRIES);
  const cut = found.length > MOST_ENTRIES && {
    message: `Only ${MOST_ENTRIES} of ${found.length} entries are listed.`,
  };
  return { path, entries, ...cut };
});

function typeOf(entry: Dirent): string {
  if (entry.isDirectory()) return 'folder';
  return entry.isFile() ? 'file' : entry.isSymbolicLink() ? 'link' : 'special';
}
