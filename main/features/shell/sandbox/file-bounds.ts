import { basename, join } from 'node:path';
import { isSecretPath } from '../../../core/policy/sensitive-paths';
import { smallText } from '../../../platform/file-probes';
import { below, followLinks } from '../../../platform/paths';
import type { Bounds, Reservation, Restriction } from '../../../platform/sandbox/back-end';
import type { Finding } from './concern-scan';
import { gitFoldersOf } from './git-folders';
import { CREDENTIALS_IN, GIT_CONTROLS, RESERVED_NAMES } from './protected-places';

/** What is known of the files around a command that is about to be confined. */
export interface Surroundings {
  root: string;
  home: string;
  cache: string;
  dataFolder: string;
  /** In a worktree of Reins' own, the repository is shared with the user, and only Reins commits. */
  gitIsReadOnly: boolean;
  findings: Finding[];
  /** Hooks and included settings that git's configuration keeps somewhere else. */
  gitPaths: string[];
  /** Whether this command was given the power to use a secret file. */
  reveals: (path: string) => boolean;
}

/** Which files a confined command may write, create and read. */
export function fileBounds(surroundings: Surroundings): Omit<Bounds, 'dial'> {
  const { root, cache, findings, gitPaths, gitIsReadOnly } = surroundings;
  const git = gitIsReadOnly ? undefined : gitFoldersOf(root);
  const denied = findings.filter(({ concerns }) => concerns.includes('write-denied')).map(({ path }) => path);
  const named = [...RESERVED_NAMES, '.git'].map((name) => join(root, name));
  const inWorkspace = [...named, ...denied, ...gitPaths].map(followLinks).filter((path) => below(root, path));
  const reserved: Reservation[] = [
    ...inWorkspace.map((path) => ({ path })),
    ...(git ? GIT_CONTROLS.map(({ path, content }) => ({ path: join(git.common, path), content })) : []),
    ...(git?.own ? [{ path: join(git.own, 'config.worktree'), content: '' }] : []),
  ];
  return {
    workspace: root,
    writable: [root, cache, ...(git?.own ? [git.common, git.own] : [])],
    reserved,
    restrictions: (isPlaceholder) => restrictionsIn(surroundings, isPlaceholder),
  };
}

function* restrictionsIn(
  { root, home, dataFolder, findings, gitPaths, reveals }: Surroundings,
  isPlaceholder: (path: string) => boolean,
): Generator<Restriction> {
  const git = gitFoldersOf(root);
  const secret = (path: string) => (reveals(path) ? [] : [withoutCredentials(path)]);

  yield hidden(dataFolder);
  yield* [...RESERVED_NAMES.map((name) => join(root, name)), ...gitPaths].map(readOnly);
  for (const path of ['.gitconfig', '.config/git/config']) yield* secret(join(home, path));
  if (git) {
    for (const folder of [git.common, git.own ?? git.common]) {
      for (const { path } of [...GIT_CONTROLS, { path: 'gitdir' }]) yield readOnly(join(folder, path));
    }
    yield* secret(join(git.common, 'config'));
    // Or `git clean` and `git stash -u` would fail on the placeholders.
    const absent = RESERVED_NAMES.filter((name) => isPlaceholder(join(root, name)));
    const change = (text: string) => [text, ...absent].join('\n/');
    yield { path: join(git.common, 'info/exclude'), as: 'rewritten', change };
  }
  if (!git || git.own) yield readOnly(join(root, '.git'));

  for (const { path, concerns } of findings) {
    if (concerns.includes('read-denied')) yield hidden(path);
    if (concerns.includes('write-denied')) yield readOnly(path);
    if (concerns.includes('secret')) yield* secret(path);
    if (concerns.includes('git') && path !== join(root, '.git')) {
      yield readOnly(path);
      yield* secret(join(path, 'config'));
    }
  }
}

function readOnly(path: string): Restriction {
  return { path, as: 'read-only' };
}

/** A file that is secret by its own name stays so wherever it is moved. */
function hidden(path: string): Restriction {
  return { path, as: 'hidden', movable: isSecretPath(basename(followLinks(path))) };
}

function withoutCredentials(path: string): Restriction {
  const parts = CREDENTIALS_IN.find(({ file }) => file.test(path))?.parts;
  if (!parts || smallText(followLinks(path)) === undefined) return hidden(path);
  return { path, as: 'rewritten', change: (text) => text.replace(parts, '') };
}
