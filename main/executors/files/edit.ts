import { ReinsError } from '../../../shared/errors';
import { sha256 } from '../../store/digest';
import type { Plan } from '../executor';
import { changeOf, diffBlock } from './diff';
import type { Target } from './scope';
import { assertFits, replaceFile, type Snapshot } from './snapshots';

export function stateOf(snapshot: Snapshot | undefined): string {
  return snapshot ? `${snapshot.mode}:${sha256(snapshot.bytes)}` : 'absent';
}

/** The plan that takes one file from `before` to `after`, and only from `before`. */
export function editPlan(
  { workspace, path, absolute }: Target,
  before: Snapshot | undefined,
  after: Buffer,
): Plan {
  assertFits(path, after.length);
  // Replacing a file needs only the folder's permission, which would slip past a read-only mark.
  if (before && !(before.mode & 0o222)) throw new ReinsError('ACCESS_DENIED', `${path} is marked read-only.`);
  return {
    preview: () => [diffBlock(path, before?.bytes, after)],
    basis: { state: stateOf(before), files: [absolute] },
    run() {
      const changed = !before?.bytes.equals(after);
      if (changed) replaceFile(workspace, path, before, after);
      return {
        data: { path, bytes: after.length },
        effects: { files: changed ? [{ path, change: changeOf(before, after) }] : [], complete: true },
      };
    },
  };
}
