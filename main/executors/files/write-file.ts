import { z } from 'zod';
import type { Params } from '../../../shared/actions';
import { validate } from '../../../shared/intent';
import type { Executor } from '../executor';
import { editPlan } from './edit';
import type { FileScope } from './scope';
import { readSnapshotIfAny, type Snapshot } from './snapshots';
import { inStyleOf } from './text';

export const writeFile =
  (scope: FileScope): Executor<'tool/file/write'> =>
  (params, context) => {
    const target = scope.target(context, params.path, 'write');
    return {
      summary: `write ${target.path}`,
      parts: [target.part('tool/file/write'), { ...target.part('tool/file/patch'), implied: true }],
      exclusive: true,
      prepare() {
        const before = readSnapshotIfAny(target.workspace, target.path);
        return editPlan(target, before, bytesOf(params, before));
      },
    };
  };

function bytesOf({ content, encoding }: Params<'tool/file/write'>, before: Snapshot | undefined): Buffer {
  // Buffer skips whatever is not base64, so it is checked first.
  if (encoding === 'base64')
    return Buffer.from(validate(z.base64(), content.replace(/\s/g, ''), 'content'), 'base64');
  return Buffer.from(before ? inStyleOf(before.bytes.toString(), content) : content);
}
