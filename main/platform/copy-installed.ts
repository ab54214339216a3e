import { constants } from 'node:fs';
import { cp, lstat, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { KiB } from '../../shared/limits';
import { textOf } from '../base/text';
import { below } from './paths';

/** The files in which installers write the project's absolute path: launchers, and Python's editable installs. */
const NAMES_THE_PROJECT =
  /[\\/](\.bin|bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/]__editable__[^\\/]*\.py$/;
const LARGEST_LAUNCHER = 256 * KiB;

/**
 * Copies a folder of installed packages from one checkout of a project to another. It is a copy, not a link, so that
 * nothing done to it reaches the original, and whatever in it led back to the first checkout leads to the second.
 */
export async function copyInstalled(
  from: string,
  to: string,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const links: string[] = [];
  const launchers: string[] = [];
  await cp(join(from, folder), join(to, folder), {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
    async filter(source, copy) {
      signal.throwIfAborted();
      const stats = await lstat(source);
      if (stats.isSymbolicLink()) links.push(copy);
      else if (stats.isFile() && stats.size <= LARGEST_LAUNCHER && NAMES_THE_PROJECT.test(source))
        launchers.push(copy);
      return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
    },
  });

  for (const link of links) {
    const target = await readlink(link);
    const inside = target.startsWith(from) ? below(from, target) : undefined;
    if (inside === undefined) continue;
    await rm(link);
    await symlink(join(to, inside), link);
  }
  const oldRoot = new RegExp(`${from.replace(/\W/g, '\\$&')}(?=[\\${sep}'"\\s]|$)`, 'g');
  for (const launcher of launchers) {
    const text = textOf(await readFile(launcher));
    if (text?.includes(from))
      await writeFile(
        launcher,
        text.replace(oldRoot, () => to),
      );
  }
}
