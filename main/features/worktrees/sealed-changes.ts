import { lstatSync } from 'node:fs';
import type { FileDiff } from '../../../shared/console/history';
import { formatBytes, MiB } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { FileChange } from '../../../shared/trace';
import { type Aside, job } from '../../base/aside';
import { diffBlock } from '../../core/approvals/diff';
import { protectionByName } from '../../core/policy/protected-files';
import { isControlPath } from '../../core/policy/sensitive-paths';
import { isSecretByName } from '../../core/secrets/file-secrets';
import type { Git } from '../../platform/git';
import { joinAsWritten } from '../../platform/paths';

/** Beyond these it cannot be shown whole, and so cannot be merged from here. */
const REVIEWABLE = { files: 1000, bytes: 32 * MiB };

export interface SealedChange extends FileChange {
  /** Git's modes and object ids. All zeros is no file. */
  modes: [before: string, after: string];
  blobs: [before: string, after: string];
}

export async function changesBetween(git: Git, from: string, to: string): Promise<SealedChange[]> {
  const fields = await git.names([
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
  ]);
  return fields.flatMap((field, at) => {
    if (at % 2 === 1) return [];
    const [modeBefore = '', modeAfter = '', before = '', after = '', status] = field.slice(1).split(' ');
    const change = status === 'A' ? 'created' : status === 'D' ? 'deleted' : 'modified';
    return { path: fields[at + 1] ?? '', change, modes: [modeBefore, modeAfter], blobs: [before, after] };
  });
}

/** Why these changes may never be merged. `root` is the worktree that they were sealed in. */
export async function obstacleAmong(
  git: Git,
  root: string,
  changes: SealedChange[],
): Promise<string | undefined> {
  if (changes.length > REVIEWABLE.files)
    return `It changes ${changes.length} files, and at most ${REVIEWABLE.files} can be reviewed.`;
  for (const { path, modes } of changes) {
    if (isSecretByName(path)) return `It changes ${path}, which may hold secrets.`;
    if (isControlPath(path)) return `It changes ${path}, which controls Reins or git.`;
    const protection = protectionByName(path);
    if (protection) return `It changes ${path}, which ${protection}.`;
    if (!modes.every((mode) => /^(100|000)/.test(mode))) return `${path} is a link or a submodule.`;
    if (
      (lstatSync(joinAsWritten(root, path), { throwIfNoEntry: false })?.nlink ?? 1) > 1 &&
      modes[1] !== '000000'
    )
      return `${path} is a hard link.`;
  }
  const attributes = await git.names(['check-attr', '-z', '--stdin', 'filter'], {
    input: changes.map(({ path }) => path).join('\0'),
  });
  const filtered = attributes.find((_, at) => at % 3 === 0 && attributes[at + 2] !== 'unspecified');
  if (filtered) return `${filtered} goes through a git filter, such as LFS, which Reins does not run.`;
  const sizes = await git.text(['cat-file', '--batch-check=%(objectsize)'], {
    input: `${blobsOf(changes).join('\n')}\n`,
  });
  const total = sizes.split('\n').reduce((sum, size) => sum + Number(size), 0);
  return total > REVIEWABLE.bytes
    ? `Its files are over the ${formatBytes(REVIEWABLE.bytes)} that can be reviewed.`
    : undefined;
}

/** Drawn from the blobs themselves, so that no attribute in the repository can hide a change. */
export async function diffsOf(git: Git, changes: SealedChange[], aside: Aside): Promise<FileDiff[]> {
  const shown = changes.slice(0, REVIEWABLE.files);
  const output = await git.bytes(['cat-file', '--batch=%(objectsize)'], {
    input: `${blobsOf(shown).join('\n')}\n`,
  });
  return aside.run(SEALED_DIFFS, [shown, output]);
}

/** `output` is what `git cat-file` gives for their blobs. */
export const SEALED_DIFFS = job('sealed diffs', (shown: SealedChange[], output: Buffer): FileDiff[] => {
  const contents = new Map<string, Buffer>();
  let at = 0;
  for (const id of blobsOf(shown)) {
    const start = output.indexOf('\n', at) + 1;
    const end = start + Number(output.toString('latin1', at, start));
    contents.set(id, output.subarray(start, end));
    at = end + 1;
  }
  return shown.map(({ path, change, modes, blobs }) => {
    const remoded =
      modes[0] !== modes[1] && change !== 'deleted' && (change === 'modified' || modes[1] !== '100644');
    const mode: Block[] = remoded ? [{ kind: 'warning', text: `${path} gets the mode ${modes[1]}.` }] : [];
    const diff = diffBlock(path, contents.get(blobs[0]), contents.get(blobs[1]));
    const count = (sign: RegExp) => (diff.kind === 'diff' ? (diff.patch.match(sign)?.length ?? 0) : 0);
    return { path, change, added: count(/(^|\n)\+/g), removed: count(/(^|\n)-/g), blocks: [diff, ...mode] };
  });
});

function blobsOf(changes: SealedChange[]): string[] {
  return changes.flatMap(({ modes, blobs }) => blobs.filter((_, side) => /^1[02]0/.test(modes[side] ?? '')));
}
