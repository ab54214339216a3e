// `reins hook` asks this on every tool call, so it reads git's files and starts no git.

import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { below, followLinks } from './paths';

interface Checkout {
  top: string;
  /** The git folder that all worktrees of the repository share. */
  common: string;
}

/**
 * Which of these projects a folder belongs to. `root` is the project itself or, in a git worktree that lies outside
 * it, the same place in that worktree.
 */
export function projectAround(
  folder: string,
  projects: string[],
): { project: string; root: string } | undefined {
  const real = followLinks(resolve(folder));
  const nearestFirst = [...projects].sort((a, b) => b.length - a.length);
  const holder = nearestFirst.find((project) => below(project, real) !== undefined);
  if (holder) return { project: holder, root: holder };

  const here = projects.length > 0 ? checkoutAround(real) : undefined;
  if (!here) return undefined;
  for (const project of nearestFirst) {
    const there = checkoutAround(project);
    const root = there?.common === here.common && join(here.top, below(there.top, project) ?? '.');
    if (root && below(root, real) !== undefined) return { project, root };
  }
  return undefined;
}

function checkoutAround(top: string): Checkout | undefined {
  const git = join(top, '.git');
  try {
    if (statSync(git).isDirectory()) return { top, common: followLinks(git) };
    const own = resolve(top, readFileSync(git, 'utf8').replace('gitdir:', '').trim());
    const common = resolve(own, readFileSync(join(own, 'commondir'), 'utf8').trim());
    return { top, common: followLinks(common) };
  } catch {
    // There is no repository here, or only a submodule, which belongs to the one above.
    return dirname(top) === top ? undefined : checkoutAround(dirname(top));
  }
}
