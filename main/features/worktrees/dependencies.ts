import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copyInstalled } from '../../platform/copy-installed';
import type { Repository } from './repository';

/** Where package managers install into a project. */
const INSTALLED = new Set(['node_modules', 'vendor', '.venv', 'venv', '.bundle', 'bower_components']);

/** The folders of installed packages in a checkout, each with a slash at its end. */
export async function installedIn({ git }: Repository): Promise<string[]> {
  const ignored = await git.names([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ]);
  return ignored.filter((path) => path.endsWith('/') && INSTALLED.has(basename(path)));
}

/** Gives a new worktree the packages of its parent, so that the project's tests run there without an install. */
export async function copyDependencies(
  parent: Repository,
  own: Repository,
  signal: AbortSignal,
): Promise<void> {
  const [from, to] = [parent.git.folder, own.git.folder];
  for (const folder of await installedIn(parent)) {
    // Only what git ignores there too, or it would be sealed. A virtual environment brings its own rule.
    const ignored =
      existsSync(join(from, folder, '.gitignore')) ||
      (await own.git.text(['check-ignore', '--', folder], { okCodes: [1, 128] })) !== '';
    if (ignored && existsSync(join(to, dirname(folder)))) await copyInstalled(from, to, folder, signal);
  }
}
