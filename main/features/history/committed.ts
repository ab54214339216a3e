import { readFileSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../../shared/limits';
import type { Git } from '../../platform/git';
import type { Snapshot } from '../../platform/snapshots';

const MOST_PATHSPECS = 500;

/** Those of `paths` that are in the commit, each with its content as git would check it out, while `roomBytes` last. */
export async function committedFiles(
  git: Git,
  { commit, prefix }: { commit: string; prefix: string },
  paths: Set<string>,
  roomBytes: number,
): Promise<Map<string, Snapshot | undefined>> {
  const pathspecs = paths.size > MOST_PATHSPECS ? [] : [...paths];
  const found = new Map<string, Snapshot | undefined>();
  const restorable = new Map<string, string>();
  for (const line of await git.names([
    '--literal-pathspecs',
    'ls-tree',
    '-r',
    '-l',
    '-z',
    commit,
    '--',
    ...pathspecs,
  ])) {
    const [, mode = '', id, size, path = ''] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(line) ?? [];
    if (!paths.has(path)) continue;
    found.set(path, undefined);
    if (mode.startsWith('100') && Number(size) <= LIMITS.fileBytes && (roomBytes -= Number(size)) >= 0) {
      restorable.set(path, `${mode} ${id}\t${prefix}${path}\0`);
    }
  }
  if (restorable.size === 0) return found;

  // With a filter such as LFS, what is committed is not what was in the file.
  const filters = await git.names(['check-attr', '-z', '--stdin', 'filter'], {
    input: [...restorable.keys()].join('\0'),
  });
  for (let at = 0; at < filters.length; at += 3)
    if (filters[at + 2] !== 'unspecified') restorable.delete(filters[at] ?? '');

  const scratch = await mkdtemp(join(tmpdir(), 'reins-undo-'));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    await git.bytes(['update-index', '-z', '--index-info'], {
      env,
      input: [...restorable.values()].join(''),
    });
    await git.bytes(['checkout-index', '--all', `--prefix=${join(scratch, 'files')}/`], { env });
    for (const path of restorable.keys()) {
      const file = join(scratch, 'files', prefix, path);
      found.set(path, { bytes: readFileSync(file), mode: statSync(file).mode & 0o777 });
    }
    return found;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
