import { ReinsError } from '../../../shared/errors';
import { readableText } from '../../base/text';
import { countMasks } from '../../core/secrets/redactor';
import { assertFits, NEW_FILE_MODE, type Snapshot } from '../../platform/snapshots';
import type { Edit } from '../history/feature';

/** The edit that gives a file new content and leaves the rest of it alone. */
export function editOf(path: string, before: Snapshot | undefined, bytes: Buffer): Edit {
  return { path, before, after: { mode: NEW_FILE_MODE, ...before, bytes } };
}

export function assertRewritable(path: string, before: Snapshot | undefined, bytes: Buffer): void {
  assertFits(path, bytes.length);
  // Replacing a file needs only the folder's permission, which would slip past a read-only mark.
  if (before && !(before.mode & 0o222)) throw new ReinsError('ACCESS_DENIED', `${path} is marked read-only.`);
  if (countMasks(readableText(bytes)) > (before ? countMasks(readableText(before.bytes)) : 0)) {
    throw new ReinsError(
      'MASKED_TEXT',
      'The text holds a mask in place of a secret, which writing would destroy. Patch around it.',
    );
  }
}
