import { dirname, join } from 'node:path';
import { atOnce } from '../../base/steps';
import { statsOf } from '../../platform/file-probes';
import type { GitControls } from '../../platform/git-controls';
import { workTreeAround } from '../../platform/git-folders';
import { below, foldName, followLinks } from '../../platform/paths';
import { kindOf, type Listings, nameIn, othersThanFiles } from '../folders/listings';
import { anywhere, CLIENT_SETTINGS_GLOBS } from './sensitive-paths';

const FOR_GIT = 'is something that git runs or obeys';

/** Files that make a program of the user's run something, outside any sandbox and with nobody starting it. */
const PROTECTED = [
  { why: "holds an agent client's settings", globs: CLIENT_SETTINGS_GLOBS },
  { why: "holds Reins' rules", globs: ['.reins/**'] },
  {
    why: FOR_GIT,
    globs: ['.husky/**', '.pre-commit-config.yaml', '{,.}lefthook{,-local}.{yml,yaml,toml,json}'],
  },
  { why: 'is run by direnv when you enter its folder', globs: ['.envrc'] },
  {
    why: 'can make an editor run a program by itself',
    globs: [
      '.vscode/tasks.json',
      '*.code-workspace',
      '.zed/{settings,tasks}.json',
      '.idea/{startup,watcherTasks}.xml',
      '.devcontainer/devcontainer.json',
      '.devcontainer.json',
    ],
  },
].map((kind) => ({ ...kind, matches: anywhere(kind.globs) }));

/** The folders on the way to a protected file, such as `.github`. A link in the place of one leads to such files too. */
const isOnTheWay = anywhere(
  PROTECTED.flatMap(({ globs }) => globs).flatMap((glob) =>
    [/^\.\w+(?=\/)/, /^\.\w+\/\w+(?=\/)/].flatMap((start) => start.exec(glob) ?? []),
  ),
);

/** Why a path is protected by its name alone. It follows the path in a sentence. */
export function protectionByName(path: string, isLink = false): string | undefined {
  const why = PROTECTED.find(({ matches }) => matches(path))?.why;
  return why ?? (isLink && isOnTheWay(path) ? 'is a link in the place of a folder of settings' : undefined);
}

/** A path that is protected, with all that is below it, because something else leads there. */
export interface ProtectedPlace {
  path: string;
  why: string;
}

/** The one account of the files whose change always asks, whichever tool or command makes it. */
export class ProtectedFiles {
  /** A command can name thousands of files, and nothing changes between two that are judged in one go. */
  private readonly placesNow = new Map<string, ProtectedPlace[]>();

  constructor(
    private readonly git: GitControls,
    private readonly listings: Listings,
  ) {}

  /** Why a change to this resolved path always asks. `alias` is the name that it was reached by. */
  protectionOf(root: string, absolute: string, alias?: string): string | undefined {
    const byName = protectionByName(below(root, absolute) ?? absolute) ?? (alias && protectionByName(alias));
    if (byName) return byName;
    const nested: string[] = [];
    for (let folder = dirname(absolute); folder !== root && below(root, folder); folder = dirname(folder)) {
      if (statsOf(join(folder, '.git'))) nested.push(folder);
    }
    const key = [root, ...nested].join('\0');
    const places = this.placesNow.get(key) ?? this.placesIn(root, nested);
    if (this.placesNow.size === 0) queueMicrotask(() => this.placesNow.clear());
    this.placesNow.set(key, places);
    return places.find(({ path }) => below(foldName(path), foldName(absolute)))?.why;
  }

  /** `nested` are the work trees of further repositories in the workspace. */
  placesIn(root: string, nested: string[]): ProtectedPlace[] {
    const forGit = [workTreeAround(root), ...nested].flatMap((workTree) => this.git.of(workTree));
    return [...forGit.map((path) => ({ path, why: FOR_GIT })), ...this.linkedFrom(root, '')].filter(
      // A place that held the whole workspace would make every edit ask.
      ({ path }) => !below(path, root),
    );
  }

  /** Where the links among a workspace's own protected files lead. */
  private linkedFrom(root: string, folder: string): ProtectedPlace[] {
    return othersThanFiles(atOnce(this.listings.glanceAt(join(root, folder)))).flatMap((entry) => {
      const name = join(folder, nameIn(entry));
      if (nameIn(entry) === 'node_modules' || !protectionByName(name, true)) return [];
      if (kindOf(entry) === 'folder') return this.linkedFrom(root, name);
      return { path: followLinks(join(root, name)), why: `is where ${name} leads` };
    });
  }
}
