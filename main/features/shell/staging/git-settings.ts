import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Git } from '../../../platform/git';
import { below, resolvePath } from '../../../platform/paths';
import { GIT_CREDENTIALS } from '../sandbox/protected-places';

/** Each key of one configuration file, with its values in order. */
type Settings = Map<string, string[]>;

/** Settings that name no program and no place. Any that is not listed here waits for a person. */
const HARMLESS = new RegExp(
  `^(${[
    'user\\.(name|email|useconfigonly)',
    '(author|committer)\\.(name|email)',
    'core\\.(repositoryformatversion|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|safecrlf|quotepath|abbrev|whitespace|longpaths|commentchar|sparsecheckout(cone)?|untrackedcache)',
    'extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)',
    'branch\\..+\\.(merge|rebase|description|vscode-merge-base|gh-merge-base)',
    'branch\\.(autosetupmerge|autosetuprebase|sort)',
    'remote\\..+\\.(fetch|tagopt|prune|promisor|partialclonefilter|gh-resolved)',
    'submodule\\.(.+\\.)?(active|branch|ignore|shallow)',
    'pull\\.(rebase|ff)',
    'push\\.(default|autosetupremote|followtags)',
    'fetch\\.(prune|prunetags)',
    'merge\\.(ff|conflictstyle|renames|renamelimit|log)',
    'rebase\\.(autostash|autosquash|updaterefs)',
    'diff\\.(algorithm|renames|renamelimit|colormoved|context|noprefix|mnemonicprefix)',
    'rerere\\.(enabled|autoupdate)',
    'index\\.(sparse|version)',
    'init\\.defaultbranch',
    'commit\\.verbose',
    'gc\\.auto',
    'tag\\.sort',
    'log\\.(date|decorate|follow)',
    'lfs\\.repositoryformatversion',
    '(color|advice|column)\\..+',
  ].join('|')})$`,
);

const NETWORK_URL = /^((https?|ssh|git):\/\/\w|\w[\w.-]*@\w[\w.-]*:(?!:))/;

const LOCAL_URL = /^(\.{0,2}|file:\/\/)\/[^%]*$/;

export async function readSettings(git: Git, file: string): Promise<Settings> {
  const settings: Settings = new Map();
  if (!existsSync(file)) return settings;
  for (const entry of await git.names(['config', '--file', file, '--no-includes', '--null', '--list'])) {
    // A key with no value is true.
    const [key = '', ...lines] = entry.split('\n');
    settings.set(key, [...(settings.get(key) ?? []), lines.length > 0 ? lines.join('\n') : 'true']);
  }
  return settings;
}

function changedKeys(before: Settings, after: Settings): string[] {
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)));
}

interface Whereabouts {
  /** The real place of the configuration file. */
  file: string;
  root: string;
  /** Whether a command could have put a repository, with hooks of its own, at this path. */
  isWritable: (path: string) => boolean;
}

/** The changed keys that a person must see. */
export function riskyKeys(
  before: Settings,
  after: Settings,
  { file, root, isWritable }: Whereabouts,
): string[] {
  const knownUrls = [...before].flatMap(([key, values]) => (key.endsWith('.url') ? values : []));
  const isSafePlace = (path: string) => path === root || !isWritable(path);
  const isSafeUrl = (url: string) =>
    NETWORK_URL.test(url) ||
    knownUrls.includes(url) ||
    (LOCAL_URL.test(url) && isSafePlace(resolvePath(root, url.replace('file://', ''))));

  return changedKeys(before, after).filter((key) => {
    const values = after.get(key) ?? [];
    if (HARMLESS.test(key)) return false;
    if (key === 'core.bare')
      return basename(dirname(file)) === '.git' && values.some((value) => value !== 'false');
    if (/^(remote|submodule)\..+\.url$/.test(key)) {
      // A new address for a remote that exists would send the user's next push somewhere else.
      return (before.has(key) && values.length > 0) || !values.every(isSafeUrl);
    }
    if (/^(branch\..+\.(push)?remote|remote\.pushdefault)$/.test(key)) {
      return values.some((name) => name !== '.' && !after.has(`remote.${name}.url`));
    }
    if (/^submodule\..+\.update$/.test(key)) return values.some((value) => value.startsWith('!'));
    if (key === 'core.worktree') {
      const inside = (folder: string) => below(root, resolvePath(dirname(file), folder));
      return values.some((folder) => /(^|\/)\.git(\/|$)/.test(inside(folder) ?? '.git'));
    }
    return true;
  });
}

/**
 * Writes to `result` the real file with the command's changes made to it key by key, which keeps the credentials that
 * the command could not see and whatever the user set meanwhile. Gives false if both changed one key.
 */
export async function mergeSettings(
  git: Git,
  { before, after }: Record<'before' | 'after', Settings>,
  real: string,
  result: string,
): Promise<boolean> {
  if (existsSync(real)) copyFileSync(real, result);
  else writeFileSync(result, '');
  const current = await readSettings(git, result);
  const asGiven = (value: string) => value.replace(GIT_CREDENTIALS, '');
  const renamedUrls = [...current].flatMap(([key, urls]) =>
    key.endsWith('.url') && !after.has(key) ? urls : [],
  );

  for (const key of changedKeys(before, after)) {
    const now = current.get(key)?.map(asGiven);
    if (isDeepStrictEqual(now, after.get(key))) continue;
    if (!isDeepStrictEqual(now, before.get(key))) return false;
    await git.bytes(['config', '--file', result, '--unset-all', '--', key], { okCodes: [5] });
    for (const value of after.get(key) ?? []) {
      const whole = key.endsWith('.url') ? renamedUrls.find((url) => asGiven(url) === value) : undefined;
      await git.bytes(['config', '--file', result, '--add', '--', key, whole ?? value]);
    }
  }
  return true;
}
