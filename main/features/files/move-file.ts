import { basename, posix } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import type { Executor } from '../../core/gate/executor';
import type { FileScope, Target } from '../../core/policy/file-scope';
import { foldName } from '../../platform/paths';
import { readSnapshot, readSnapshotIfAny, spellingsOf } from '../../platform/snapshots';
import type { Editor } from '../history/feature';

export const moveFile =
  (scope: FileScope, editor: Editor): Executor<'tool/file/move'> =>
  (params, context) => {
    const source = scope.target(context, 'tool/file/move', params.from, 'write', false);
    const target = scope.target(context, 'tool/file/move', params.to, 'write', false);
    const { workspace } = source;
    const respelling = respellingOf(source, target, basename(params.to));
    const { from, to } = respelling ?? { from: source.path, to: target.path };
    return {
      summary: `move ${from} to ${to}`,
      parts: [source.part, target.part],
      exclusive: true,
      prepare() {
        const file = readSnapshot(workspace, from);
        const isTaken = readSnapshotIfAny(workspace, to) !== undefined;
        if (isTaken && (!respelling || from === to)) {
          // Deleting what may be the file itself would lose it.
          const advice = foldName(from) === foldName(to) ? 'Choose' : 'Delete it first, or choose';
          throw new ReinsError('ALREADY_EXISTS', `${to} already exists. ${advice} another name.`);
        }
        const edits = [
          { path: to, before: undefined, after: file, respells: isTaken ? from : undefined },
          { path: from, before: file, after: undefined },
        ];
        const rows: [string, string][] = [
          ['From', from],
          ['To', to],
        ];
        return { ...editor.plan(workspace, edits, { from, to }), preview: () => [{ kind: 'facts', rows }] };
      },
    };
  };

/**
 * Where letter case is ignored, both paths of a rename from `a` to `A` lead to one file. This gives the path that it has
 * and the one that was asked for, unless the folder has a second file of such a name.
 */
function respellingOf({ workspace, path }: Target, target: Target, wanted: string) {
  const folder = posix.dirname(path);
  const isSameName = [posix.basename(target.path), wanted].every(
    (name) => foldName(name) === foldName(posix.basename(path)),
  );
  if (!isSameName || posix.dirname(target.path) !== folder) return undefined;
  const [name, another] = spellingsOf(workspace, path);
  if (name === undefined || another !== undefined || !readSnapshotIfAny(workspace, path)) return undefined;
  return { from: posix.join(folder, name), to: posix.join(folder, wanted) };
}
