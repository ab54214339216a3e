import { type Feature, inWorkspace } from '../../core/features';
import { homeFolder } from '../../platform/user-folders';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { ClientFiles } from './client-files';
import { clientSearch } from './client-search';
import { deleteFile } from './delete-file';
import { listFiles } from './list-files';
import { moveFile } from './move-file';
import { editsOf, patchFile } from './patch-file';
import { readFile } from './read-file';
import { searchFiles } from './search-files';
import { writeFile } from './write-file';

export function startFiles(
  { scope, clock, env, aside }: Needs<'scope' | 'clock' | 'env' | 'aside'>,
  { editor, observer }: History,
): Feature {
  const own = new ClientFiles(scope, homeFolder(env), observer, aside);
  return {
    actions: {
      'tool/file/read': {
        reins: readFile(scope),
        client: ({ path }, context) => own.look(context, 'read', path),
      },
      'tool/file/list': {
        reins: listFiles(scope, aside),
        client: ({ path }, context) => own.look(context, 'list', path),
      },
      'tool/file/search': { reins: searchFiles(scope, clock, aside), client: clientSearch(own, scope) },
      'tool/file/write': {
        reins: writeFile(scope, editor, aside),
        client: ({ path, content }, context) => own.change(context, [{ path, content }]),
      },
      'tool/file/patch': {
        reins: patchFile(scope, editor, aside),
        client: (params, context) => own.change(context, [{ path: params.path, edits: editsOf(params) }]),
      },
      'tool/file/delete': {
        reins: deleteFile(scope, editor),
        client: ({ path }, context) => own.change(context, [{ path, delete: true }]),
      },
      'tool/file/move': { reins: moveFile(scope, editor) },
      'tool/file/apply': { client: ({ changes }, context) => own.change(context, changes) },
    },
    offers: inWorkspace,
  };
}
