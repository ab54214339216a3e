import { basename, dirname, join } from 'node:path';
import { type ProtectedFiles, protectionByName } from '../../../core/policy/protected-files';
import { hasByteName } from '../../../platform/byte-names';
import { statsOf } from '../../../platform/file-probes';
import { gitFoldersOf, workTreeAround } from '../../../platform/git-folders';
import { below, foldName, followLinks } from '../../../platform/paths';
import type { Repository } from '../staging/covered-files';
import type { Concern, ConcernsOf, Finding } from './findings';
import { LIVE_FOLDERS } from './protected-places';

/** What matters to the sandbox in a workspace, at one moment. Every path is absolute. */
export interface Survey {
  root: string;
  secrets: string[];
  /** What the command cannot read as it is: the secret files that it was not given, and what a rule denies. */
  hidden: string[];
  readDenied: string[];
  writeDenied: string[];
  /** Folders whose entries cannot be listed. */
  unlisted: string[];
  /** What would need covering, but has a path that no back end can be given. */
  uncoverable: string[];
  /** The workspace's own comes first. */
  repositories: Repository[];
  /** Every git folder in it, bare ones too. */
  gitFolders: string[];
  /** Each `.git` that is a file or a link. */
  gitPointers: string[];
  /** Protected files and folders, outside git's own folders. Some may not exist yet. */
  protectedPaths: string[];
  /** The folders that hold protected files and are not written to directly. None is inside another. */
  settingsFolders: string[];
  /** Why a path is protected, by its name or by where it is. It follows the path in a sentence. */
  protectionOf(path: string, isLink?: boolean): string | undefined;
  /** The same, by where it is alone. */
  placeOf(path: string): string | undefined;
  deniesWriting(path: string): boolean;
}

interface Given {
  root: string;
  findings: Finding[];
  secrets: string[];
  reveals: (path: string) => boolean;
  concernsOf: ConcernsOf;
  protectedFiles: ProtectedFiles;
}

export function surveyOf({ root, reveals, concernsOf, protectedFiles, ...found }: Given): Survey {
  const findings = found.findings.filter(({ path }) => !hasByteName(path));
  const secrets = found.secrets.filter((path) => !hasByteName(path));
  // A secret's name, or a file called HEAD, is not yet a reason to cover it.
  const guarded = found.findings.filter(({ path, concerns }) =>
    concerns.some((concern) => (concern === 'git' ? basename(path) === '.git' : concern !== 'secret')),
  );
  const having = (concern: Concern) =>
    findings.flatMap(({ path, concerns }) => (concerns.includes(concern) ? path : []));
  const isFolder = (path: string) => statsOf(path)?.isDirectory() === true;
  // Where the file system finds `.GIT` when it is asked for `.git`, so does git.
  const foundAs = (name: string) =>
    having('git').filter(
      (path) => foldName(basename(path)) === foldName(name) && statsOf(join(dirname(path), name)),
    );
  const dotGits = foundAs('.git');
  const bare = foundAs('HEAD')
    .map(dirname)
    .filter((folder) => folder !== root && ['refs', 'commondir'].some((name) => statsOf(join(folder, name))));
  const gitFolders = [...dotGits.filter(isFolder), ...bare];
  const nested = dotGits.map(dirname).filter((workTree) => workTree !== root);

  const repositories = [
    workTreeAround(root),
    ...nested.filter((workTree) => isFolder(join(workTree, '.git'))),
  ].flatMap((workTree) => {
    const folders = gitFoldersOf(workTree);
    return folders ? { workTree, common: folders.common, own: folders.own ?? folders.common } : [];
  });
  const places = protectedFiles.placesIn(root, nested);
  const placeOf = (path: string) => places.find((place) => below(foldName(place.path), foldName(path)))?.why;
  const inGit = (path: string) => /(^|\/)\.git(\/|$)/.test(below(root, path) ?? '');
  const placed = places.map(({ path }) => path).filter((path) => below(root, path) && !inGit(path));
  const protectedPaths = [...new Set([...having('protected'), ...placed])];

  const live = LIVE_FOLDERS.map((name) => join(root, name)).filter(
    (path) => !statsOf(path) || isFolder(path),
  );
  const own = protectedPaths.filter(
    (path) => placed.includes(path) || [dirname(path), dirname(dirname(path))].includes(root),
  );
  const folders = [
    ...new Set([...live, ...own.filter((path) => isFolder(path) && followLinks(path) === path)]),
  ];
  return {
    root,
    secrets,
    hidden: [...secrets.filter((path) => !reveals(path)), ...having('read-denied')],
    readDenied: having('read-denied'),
    writeDenied: having('write-denied'),
    unlisted: having('unlisted'),
    uncoverable: [...found.secrets, ...guarded.map(({ path }) => path)].filter(hasByteName),
    repositories,
    gitFolders,
    gitPointers: dotGits.filter((path) => !isFolder(path)),
    protectedPaths,
    settingsFolders: folders.filter((path) => !folders.some((other) => other !== path && below(other, path))),
    protectionOf: (path, isLink = !isFolder(path) && !statsOf(path)?.isFile()) =>
      protectionByName(below(root, path) ?? path, isLink) ?? placeOf(path),
    placeOf,
    deniesWriting: (path) => concernsOf(path, 'file').includes('write-denied'),
  };
}
