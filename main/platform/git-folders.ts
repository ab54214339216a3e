import { dirname, join } from 'node:path';
import { smallText, statsOf } from './file-probes';
import { followLinks, resolvePath } from './paths';

/**
 * Where a commit in `root` writes. A linked worktree has its `own` folder in the `common` one of its
 * repository. That folder, or a submodule's, is believed only if it points back.
 */
export function gitFoldersOf(root: string): { common: string; own?: string } | undefined {
  const dotGit = join(root, '.git');
  if (statsOf(join(dotGit, 'HEAD'))) return { common: followLinks(dotGit) };
  const named = /^gitdir: (.+)/.exec(smallText(dotGit) ?? '')?.[1];
  const own = named && resolvePath(root, named);
  const workTree = own && /^\s*worktree = (.+)/m.exec(smallText(join(own, 'config')) ?? '')?.[1];
  if (own && workTree && resolvePath(own, workTree) === root) return { common: own };
  const back = own && smallText(join(own, 'gitdir'));
  if (!own || !back || resolvePath(own, back.trimEnd()) !== dotGit) return undefined;
  const common = dirname(dirname(own));
  return dirname(own) === join(common, 'worktrees') && statsOf(join(common, 'HEAD'))
    ? { common, own }
    : undefined;
}

/** The top of the work tree that a path is in, or else the path itself. */
export function workTreeAround(path: string): string {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    if (statsOf(join(folder, '.git'))) return folder;
  }
  return path;
}
