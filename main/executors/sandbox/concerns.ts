import { basename, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import type { Standing } from '../../policy/decide';
import { below } from '../../policy/paths';
import { isClientSettingsPath, isSecretPath } from '../../policy/sensitive-paths';
import { statsOf } from './placeholders';
import { CERTIFICATE_BUNDLE, HOME_SECRETS } from './protected-places';
import { type Concern, type Finding, type Judge, Survey } from './survey';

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
  private readonly surveys = new LRUCache<string, Survey>({ max: 32 });

  constructor(private readonly home: string) {}

  async find(root: string, standing: Standing): Promise<Finding[]> {
    const denials = standing.rules
      .flatMap(({ rules }) => rules)
      .filter(({ effect, where }) => effect === 'deny' && where.path !== undefined);
    const judge = judgeFor(root, denials.length > 0 ? standing : undefined);
    const survey = (folder: string, depth: number) => {
      const key = JSON.stringify([
        root,
        folder,
        denials.length > 0 && standing.agent,
        denials.map(({ id }) => id),
      ]);
      const found = this.surveys.get(key) ?? new Survey(folder, judge, depth);
      this.surveys.set(key, found);
      return found.findings();
    };

    // What a rule names outright is covered even if it is yet to be made.
    const bases = denials.map(({ where: { path = '' } }) =>
      resolve(root, picomatch.scan(path.replace(/^~(?=\/|$)/, () => this.home)).base),
    );
    const named = bases.map((path) => ({ path, concerns: judge(path, statsOf(path)?.isFile() !== true) }));
    const outside = [...new Set([this.home, ...bases])].filter((path) => path !== '/' && !below(root, path));
    const surveyed = await Promise.all([
      survey(root, Infinity),
      ...outside.map((folder) => survey(folder, DEPTH_OUTSIDE)),
    ]);
    const stores = HOME_SECRETS.map<Finding>((name) => ({
      path: join(this.home, name),
      concerns: ['secret'],
    }));
    return [...surveyed.flat(), ...named, ...stores].filter(({ concerns }) => concerns.length > 0);
  }
}

function judgeFor(root: string, standing: Standing | undefined): Judge {
  const denies = (action: string, path: string[]) =>
    standing?.rules.some((rules) =>
      rules
        .matching({ action, kind: 'read', fields: { path } }, standing)
        .some(({ effect, where }) => effect === 'deny' && where.path !== undefined),
    );

  return (path, isFolder) => {
    const absolute = isFolder ? `${path}/${ANY_NAME}` : path;
    const relative = below(root, absolute);
    const name = relative ?? absolute;
    const concerns: Concern[] = [];
    if (basename(path) === '.git') concerns.push('git');
    if (isSecretPath(name) && !CERTIFICATE_BUNDLE.test(absolute)) concerns.push('secret');
    if (relative && (isClientSettingsPath(name) || basename(path) === '.reins'))
      concerns.push('write-denied');
    if (!standing) return concerns;
    for (const [concern, actions] of DENIED_BY) {
      if (actions.some((action) => denies(action, [name, absolute]))) concerns.push(concern);
    }
    return concerns;
  };
}
