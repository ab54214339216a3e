import { basename, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import type { PolicyContext } from '../../../core/policy/decide';
import { isClientSettingsPath, isSecretPath } from '../../../core/policy/sensitive-paths';
import { statsOf } from '../../../platform/file-probes';
import { below, joinAsWritten, ROOT_FOLDER } from '../../../platform/paths';
import { expandHome } from '../../../platform/user-folders';
import { type Concern, type Finding, type ConcernsOf, ConcernScan } from './concern-scan';
import { CERTIFICATE_BUNDLE, HOME_SECRETS } from './protected-places';

/** Far enough for `~/code/app/.env` and `~/.config/gh/hosts.yml`. */
const DEPTH_OUTSIDE = 3;
/** A folder is covered whole if any name at all would be, in it. */
const ANY_NAME = '\u0001\u0001\u0001';

const DENIED_BY: [Concern, string[]][] = [
  ['read-denied', ['tool/file/read']],
  ['write-denied', ['tool/file/write', 'tool/file/patch', 'tool/file/delete']],
];

/** Finds what a confined command must be kept from: in the workspace, in HOME, and wherever a rule points. */
export class Concerns {
  private readonly scans = new LRUCache<string, ConcernScan>({ max: 32 });

  constructor(private readonly home: string) {}

  async find(root: string, policy: PolicyContext): Promise<Finding[]> {
    const denials = policy.rules
      .flatMap(({ rules }) => rules)
      .filter(({ effect, where }) => effect === 'deny' && where.path !== undefined);
    const concernsOf = concernsFor(root, denials.length > 0 ? policy : undefined);
    const scan = (folder: string, depth: number) => {
      const key = JSON.stringify([
        root,
        folder,
        denials.length > 0 && policy.agent,
        denials.map(({ id }) => id),
      ]);
      const found = this.scans.get(key) ?? new ConcernScan(folder, concernsOf, depth);
      this.scans.set(key, found);
      return found.findings();
    };

    // What a rule names outright is covered even if it is yet to be made.
    const bases = denials.map(({ where: { path = '' } }) =>
      resolve(root, picomatch.scan(expandHome(path, this.home)).base),
    );
    const named = bases.map((path) => ({
      path,
      concerns: concernsOf(path, statsOf(path)?.isFile() !== true),
    }));
    const outside = [...new Set([this.home, ...bases])].filter(
      (path) => path !== ROOT_FOLDER && !below(root, path),
    );
    const scanned = await Promise.all([
      scan(root, Infinity),
      ...outside.map((folder) => scan(folder, DEPTH_OUTSIDE)),
    ]);
    const stores = HOME_SECRETS.map<Finding>((name) => ({
      path: join(this.home, name),
      concerns: ['secret'],
    }));
    return [...scanned.flat(), ...named, ...stores].filter(({ concerns }) => concerns.length > 0);
  }
}

function concernsFor(root: string, policy: PolicyContext | undefined): ConcernsOf {
  const denies = (action: string, path: string[]) =>
    policy?.rules.some((rules) =>
      rules
        .matching({ action, kind: 'read', fields: { path } }, policy)
        .some(({ effect, where }) => effect === 'deny' && where.path !== undefined),
    );

  return (path, isFolder) => {
    const absolute = isFolder ? joinAsWritten(path, ANY_NAME) : path;
    const relative = below(root, absolute);
    const name = relative ?? absolute;
    const concerns: Concern[] = [];
    if (basename(path) === '.git') concerns.push('git');
    if (isSecretPath(name) && !CERTIFICATE_BUNDLE.test(absolute)) concerns.push('secret');
    if (relative && (isClientSettingsPath(name) || basename(path) === '.reins'))
      concerns.push('write-denied');
    if (!policy) return concerns;
    for (const [concern, actions] of DENIED_BY) {
      if (actions.some((action) => denies(action, [name, absolute]))) concerns.push(concern);
    }
    return concerns;
  };
}
