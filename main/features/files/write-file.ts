import { z } from 'zod';
import type { Params } from '../../../shared/actions';
import { validate } from '../../../shared/intent';
import { type Aside, job } from '../../base/aside';
import { encodeLike, inStyleOf, readableText } from '../../base/text';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { readSnapshotIfAny, type Snapshot } from '../../platform/snapshots';
import type { Editor } from '../history/feature';
import { assertRewritable, editOf } from './rewriting';

export const writeFile =
  (scope: FileScope, editor: Editor, aside: Aside): Executor<'tool/file/write'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/write', params.path, 'write');
    return {
      summary: `write ${path}`,
      parts: [part],
      exclusive: true,
      async prepare() {
        const before = readSnapshotIfAny(workspace, path);
        return editor.plan(
          workspace,
          [editOf(path, before, await aside.run(WRITTEN_BYTES, [path, before, params]))],
          { path },
        );
      },
    };
  };

export const WRITTEN_BYTES = job(
  'written bytes',
  (path: string, before: Snapshot | undefined, params: Params<'tool/file/write'>) => {
    const bytes = bytesOf(params, before);
    assertRewritable(path, before, bytes);
    return bytes;
  },
);

function bytesOf({ content, encoding }: Params<'tool/file/write'>, before: Snapshot | undefined): Buffer {
  // Buffer skips whatever is not base64, so it is checked first.
  if (encoding === 'base64')
    return Buffer.from(validate(z.base64(), content.replace(/\s/g, ''), 'content'), 'base64');
  return before
    ? encodeLike(before.bytes, inStyleOf(readableText(before.bytes), content))
    : Buffer.from(content);
}
