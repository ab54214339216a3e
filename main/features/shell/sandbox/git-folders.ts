import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { resolvePath } from '../../../platform/paths';
import { statsOf } from './placeholders';

/** The text of a small regular file. Anything else at that path could block, or fill the memory. */
export function smallText(path: string): string | undefined {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size < 1024 * 1024 ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Where a commit in `root` writes. A linked worktree has its `own` folder in the `common` one of its
 * repository, which is believed only if it points back.
 */
export function gitFoldersOf(root: string): { common: string; own?: string } | undefined {
  const dotGit = join(root, '.git');
  if (statsOf(join(dotGit, 'HEAD'))) return { common: resolvePath('/', dotGit) };
  const named = /^gitdir: (.+)/.exec(smallText(dotGit) ?? '')?.[1];
  const own = named && resolvePath(root, named);
  const back = own && smallText(join(own, 'gitdir'));
  if (!own || !back || resolvePath(own, back.trimEnd()) !== dotGit) return undefined;
  const common = dirname(dirname(own));
  return dirname(own) === join(common, 'worktrees') && statsOf(join(common, 'HEAD'))
    ? { common, own }
    : undefined;
}
