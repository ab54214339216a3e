import { basename, dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import { Pace } from '../../../base/steps';
import type { Listings, Look } from '../../../core/folders/listings';
import type { PolicyContext } from '../../../core/policy/decide';
import { protectionByName } from '../../../core/policy/protected-files';
import { isSecretPath } from '../../../core/policy/sensitive-paths';
import { onDisk } from '../../../platform/byte-names';
import { entriesIn, statsOf, statsOfTarget } from '../../../platform/file-probes';
import { workTreeAround } from '../../../platform/git-folders';
import { below, foldName, followLinks, joinAsWritten, ROOT_FOLDER } from '../../../platform/paths';
import { expandHome, guardedFolders } from '../../../platform/user-folders';
import {
  type Concern,
  type ConcernsOf,
  type Finding,
  isSearched,
  type Search,
  searchOf,
  type SearchReach,
} from './findings';
import { CERTIFICATE_BUNDLE, HOME_SECRETS } from './protected-places';

/** Far enough for `~/.config/gh/hosts.yml`. */
const SETTINGS_DEPTH = 3;
/** A folder with more in it is too slow to search, or to cover file by file, before every command. */
const MOST_FOLDERS_NEARBY = 1500;
const MOST_FINDINGS_NEARBY = 200;
/** A folder is covered whole if any name at all would be, in it. */
const ANY_NAME = '\u0001\u0001\u0001';

const DENIED_BY: [Concern, string[]][] = [
  ['read-denied', ['tool/file/read']],
  ['write-denied', ['tool/file/write', 'tool/file/patch', 'tool/file/delete']],
];

/** What a command must be kept from outside its workspace. */
export interface Outside {
  findings: Finding[];
  /** Folders that are hidden because they are too large to search, and what is shown of each. */
  unsearched: { path: string; except: string[] }[];
}

/** Finds what a confined command must be kept from: in the workspace, around it, in HOME, and wherever a rule points. */
export class Concerns {
  private readonly scans = new LRUCache<string, Search>({ max: 256 });
  private readonly tooLarge: Set<string>;

  constructor(
    private readonly home: string,
    private readonly listings: Listings,
  ) {
    // Searching these would have the system ask the user, so they are hidden as the large ones are.
    this.tooLarge = new Set(guardedFolders(home));
  }

  /** `effects` are those of the rules that keep a path from it. */
  under(root: string, policy: PolicyContext, effects = ['deny']) {
    const denials = policy.rules
      .flatMap(({ rules }) => rules)
      .filter(({ effect, where }) => effects.includes(effect) && where.path !== undefined);
    const concernsOf = concernsFor(root, denials.length > 0 ? policy : undefined, effects);
    const scan = (folder: string, reach: SearchReach = {}, look?: Look) => {
      const rules = denials.length > 0 && [policy.agent, denials.map(({ id }) => id)];
      const key = JSON.stringify([root, folder, reach, rules]);
      const enters = (inner: string) =>
        inner !== root && isSearched(inner) && reach.enters?.(inner) !== false;
      const search = this.scans.get(key) ?? searchOf(this.listings, folder, concernsOf, { ...reach, enters });
      this.scans.set(key, search);
      return search(look);
    };
    const at = (path: string): Finding => ({
      path,
      concerns: concernsOf(path, statsOf(path)?.isFile() ? 'file' : 'folder'),
    });
    // What a rule names outright is covered even if it is yet to be made.
    const bases = denials.map(({ where: { path = '' } }) =>
      followLinks(resolve(root, picomatch.scan(expandHome(path, this.home)).base)),
    );
    const [inner, outer] = [
      bases.filter((path) => below(root, path)),
      bases.filter((path) => !below(root, path)),
    ];

    return {
      concernsOf,
      inWorkspace: async (look?: Look) => [...(await scan(root, {}, look)), ...inner.map(at)],
      /** `needed` paths are shown and searched, and `tools` are shown, even inside a folder that is hidden. */
      outside: async (needed: string[], tools: string[]): Promise<Outside> => {
        const findings = [...outer, ...needed].map(at);
        const unsearched: Outside['unsearched'] = [];
        findings.push(
          ...HOME_SECRETS.map<Finding>((name) => ({ path: join(this.home, name), concerns: ['secret'] })),
        );
        for (const folder of outer.filter((path) => path !== ROOT_FOLDER)) {
          findings.push(...(await scan(folder, { depth: SETTINGS_DEPTH })));
        }
        if (below(root, this.home)) return { findings, unsearched };

        const isSettings = (folder: string) =>
          dirname(folder) !== this.home || basename(folder).startsWith('.');
        findings.push(...(await scan(this.home, { depth: SETTINGS_DEPTH, enters: isSettings })));
        for (const folder of this.nearby(root)) {
          const found = this.tooLarge.has(folder)
            ? undefined
            : await scan(folder, { mostFolders: MOST_FOLDERS_NEARBY }).catch(
                () => void this.tooLarge.add(folder),
              );
          if (found && found.length <= MOST_FINDINGS_NEARBY) findings.push(...found);
          else if (dirname(folder) !== this.home || tools.includes(folder)) {
            findings.push(...(await scan(folder, { depth: SETTINGS_DEPTH - 1 })));
          } else {
            const inside = (paths: string[]) => [...new Set(paths)].filter((path) => below(folder, path));
            const projects = inside(inside(needed).flatMap((path) => [path, workTreeAround(path)]));
            for (const project of projects) findings.push(...(await scan(project)));
            if (!projects.includes(folder))
              unsearched.push({ path: folder, except: [...projects, ...inside(tools)] });
          }
        }
        return { findings, unsearched };
      },
    };
  }

  /** Where the user's other projects are likely to be. */
  private nearby(root: string): string[] {
    const inHome = entriesIn(this.home)
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && isSearched(entry.name))
      .map(({ name }) => join(this.home, name));
    const beside = below(this.home, root) || dirname(root) === ROOT_FOLDER ? [] : [dirname(root)];
    return [...inHome, ...beside].filter((folder) => folder !== root);
  }
}

/** Of what a scan found to be named like a secret, the folders. Whether a file is one depends on what it holds. */
export async function secretFoldersAmong(findings: Finding[]): Promise<string[]> {
  const isFolder = (path: string) => statsOfTarget(onDisk(path))?.isDirectory();
  const named = findings.flatMap(({ path, concerns }) => (concerns.includes('secret') ? path : []));
  return new Pace().filter(named, isFolder);
}

function concernsFor(root: string, policy: PolicyContext | undefined, effects: string[]): ConcernsOf {
  const denies = (action: string, path: string[]) =>
    policy?.rules.some((rules) =>
      rules
        .matching({ action, kind: 'read', fields: { path } }, policy)
        .some(({ effect, where }) => effects.includes(effect) && where.path !== undefined),
    );

  return (path, kind) => {
    const absolute = kind === 'folder' ? joinAsWritten(path, ANY_NAME) : path;
    const relative = below(root, absolute);
    const name = relative ?? absolute;
    const concerns: Concern[] = [];
    if (foldName(basename(path)) === '.git' || (relative && foldName(basename(absolute)) === 'head'))
      concerns.push('git');
    if (isSecretPath(name) && !CERTIFICATE_BUNDLE.test(absolute)) concerns.push('secret');
    if (relative && protectionByName(name, kind === 'link')) concerns.push('protected');
    if (!policy) return concerns;
    for (const [concern, actions] of DENIED_BY) {
      if (actions.some((action) => denies(action, [name, absolute]))) concerns.push(concern);
    }
    return concerns;
  };
}
