import { basename, dirname, join } from 'node:path';
import { entriesIn, smallText } from '../../../platform/file-probes';
import { below, followLinks } from '../../../platform/paths';
import type { Restriction } from '../../../platform/sandbox/back-end';
import type { Outside } from './concerns';
import { CREDENTIALS_IN, GIT_CREDENTIALS, MOVED_BY } from './protected-places';
import type { Survey } from './survey';

const MANY_SECRETS = 20;

/** What is known of the files around a command that is about to be confined. */
interface Surroundings {
  survey: Survey;
  outside: Outside;
  home: string;
  /** The folders of Reins' own. */
  ours: string[];
  /** The git folders of which the command gets a copy, which has no credentials. */
  copied: string[];
  /** Whether this command was given the power to use a secret file. */
  reveals: (path: string) => boolean;
}

/** What a confined command may not read, and what rules keep it from changing. */
export function* restrictionsIn({
  survey,
  outside,
  home,
  ours,
  copied,
  reveals,
}: Surroundings): Generator<Restriction> {
  const secret = (path: string) => (reveals(path) ? [] : [withoutCredentials(path, home)]);
  const hidden = (path: string): Restriction => ({ path, as: 'hidden' });

  yield* [...ours, ...survey.unlisted, ...survey.readDenied].map(hidden);
  yield* byFolder(survey.secrets.flatMap(secret), (folder, count) => entriesIn(folder).length === count);
  for (const path of survey.writeDenied) yield { path, as: 'read-only' };
  for (const path of ['.config/git/config', '.gitconfig']) yield* secret(join(home, path));
  for (const folder of outside.unsearched) yield { ...folder, as: 'hidden' };

  const others = outside.findings.flatMap(({ path, concerns }) =>
    concerns.includes('secret') && !copied.includes(dirname(path)) ? secret(path) : [],
  );
  yield* byFolder(others, (folder) => !below(folder, survey.root) && !below(folder, home));

  const gitFolders = survey.repositories.map(({ common }) => common);
  for (const { path, concerns } of outside.findings) {
    if (concerns.includes('read-denied') || concerns.includes('unlisted')) yield hidden(path);
    if (concerns.includes('git') && basename(path) === '.git') gitFolders.push(path);
  }
  for (const folder of new Set(gitFolders)) {
    const path = join(folder, 'config');
    if (!copied.includes(folder) && !reveals(path)) yield stripped(path, GIT_CREDENTIALS);
  }
}

/** Each mount slows every command down, so a folder of many secret files is hidden whole if it `mayGo`. */
function byFolder(files: Restriction[], mayGo: (folder: string, count: number) => boolean): Restriction[] {
  return [...Map.groupBy(files, ({ path }) => dirname(path))].flatMap(([folder, inside]) =>
    inside.length >= MANY_SECRETS && mayGo(folder, inside.length) ? { path: folder, as: 'hidden' } : inside,
  );
}

function withoutCredentials(path: string, home: string): Restriction {
  const parts = CREDENTIALS_IN.find(({ file }) => file.test(path))?.parts;
  const canStrip = parts && smallText(followLinks(path)) !== undefined;
  // A secret file stays hidden wherever its folder is moved.
  return canStrip
    ? stripped(path, parts, MOVED_BY[below(home, path) ?? ''])
    : { path, as: 'hidden', movable: true };
}

function stripped(path: string, parts: RegExp, variable?: string): Restriction {
  return { path, as: 'rewritten', variable, change: (text) => text.replace(parts, '') };
}
