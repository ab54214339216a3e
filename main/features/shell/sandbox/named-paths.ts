import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { entriesIn, smallText, statsOf } from '../../../platform/file-probes';
import { gitFoldersOf, workTreeAround } from '../../../platform/git-folders';
import { below, followLinks } from '../../../platform/paths';
import { expandHome } from '../../../platform/user-folders';
import { MANIFESTS } from './protected-places';

const PATH_LIKE =
  /(?<![\w./~-])(?:file:\/\/)?((?:~|\$HOME|\.\.)?(?:\/[^\s"'`:;,|&<>()*?/]+)+|\.\.(?![\w.]))/g;
const QUOTED_PATH = /(["'])((?:~|\.\.)?\/[^"'\n]+)\1/g;
const MOST_PATHS = 200;

/** The paths that a text seems to name, other than those that simply lead down from `cwd`. */
export function pathsIn(text: string, cwd: string, home: string): string[] {
  const written = [
    ...[...text.matchAll(PATH_LIKE)].map((match) => match[1]),
    ...[...text.matchAll(QUOTED_PATH)].map((match) => match[2]),
  ];
  const paths = written.map((path = '') => resolve(cwd, expandHome(path.replace(/^\$HOME/, '~'), home)));
  return [...new Set(paths)].slice(0, MOST_PATHS);
}

/** What a command in this workspace can be seen to need outside it: by its own line, its manifests and its repository. */
export function neededBy(command: string, cwd: string, root: string, home: string): string[] {
  const manifests = entriesIn(root).flatMap(({ name }) => (MANIFESTS.test(name) ? join(root, name) : []));
  const common = gitFoldersOf(workTreeAround(root))?.common;
  const texts = [...manifests, ...(common ? [join(common, 'config')] : [])].map(
    (file) => smallText(file) ?? '',
  );
  return [
    ...pathsIn(command, cwd, home),
    ...texts.flatMap((text) => pathsIn(text, root, home)),
    ...[root, join(root, 'node_modules')].flatMap(linksIn),
    ...(common ? [dirname(common)] : []),
    workTreeAround(root),
  ].filter((path) => !below(root, path) && statsOf(path));
}

/** Where the programs on the PATH are installed, and where the user's settings really are. */
export function toolsOf(env: NodeJS.ProcessEnv, home: string): string[] {
  const searched = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const programs = [
    ...searched,
    ...searched
      .filter((folder) => below(home, folder))
      .flatMap(linksIn)
      .map(dirname),
  ];
  const homes = Object.entries(env).flatMap(([name, value = '']) =>
    /_(DIR|ROOT|HOME|PREFIX|ENV|FILE|CERTS)$|^GO/.test(name) && isAbsolute(value) ? value : [],
  );
  const installation = (folder: string) =>
    ['lib', 'libexec', 'pkg'].some((name) => statsOf(join(dirname(folder), name))) ? dirname(folder) : folder;
  return [...programs.map(installation), ...homes, ...[home, join(home, '.config')].flatMap(linksIn)].map(
    followLinks,
  );
}

function linksIn(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    try {
      return entry.isSymbolicLink() ? followLinks(join(folder, entry.name)) : [];
    } catch {
      // A loop of links leads nowhere.
      return [];
    }
  });
}
