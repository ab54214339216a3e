import { basename, dirname, join } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { below, resolvePath } from '../../../platform/paths';
import { isSecretPath } from '../../../core/policy/sensitive-paths';
import { gitFoldersOf, smallText } from './git-folders';
import { type Reservation, statsOf } from './placeholders';
import { CREDENTIALS_IN, GIT_CONTROLS, RESERVED_NAMES } from './protected-places';
import type { Finding } from './concern-scan';

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

export type Mount = { path: string } & (
  { as: 'writable' | 'read-only' | 'empty' | 'unreadable' } | { as: 'copy'; content: string }
);

const STRICTNESS: Mount['as'][] = ['writable', 'read-only', 'copy', 'unreadable', 'empty'];

export interface Bounds {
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
  reveals(path: string): boolean;
}

/** What must exist before `mountsFor` can cover it. */
export function reservationsFor({ root, findings, gitPaths, gitIsReadOnly }: Bounds): Reservation[] {
  const git = gitIsReadOnly ? undefined : gitFoldersOf(root);
  const denied = findings.filter(({ concerns }) => concerns.includes('write-denied')).map(({ path }) => path);
  const named = [...RESERVED_NAMES, '.git'].map((name) => join(root, name));
  const inWorkspace = [...named, ...denied, ...gitPaths].map(real).filter((path) => below(root, path));
  return [
    ...inWorkspace.map((path) => ({ path })),
    ...(git ? GIT_CONTROLS.map(({ path, content }) => ({ path: join(git.common, path), content })) : []),
    ...(git?.own ? [{ path: join(git.own, 'config.worktree'), content: '' }] : []),
  ];
}

/** How the sandbox's view differs from a read-only machine, with each folder before what is in it. */
export function mountsFor(bounds: Bounds): Mount[] {
  const { root, home, findings } = bounds;
  const git = gitFoldersOf(root);
  const view = new View([
    root,
    bounds.cache,
    ...(git?.own && !bounds.gitIsReadOnly ? [git.common, git.own] : []),
  ]);
  const hideCredentials = (path: string) => {
    if (!bounds.reveals(path)) view.hideSecret(path);
  };

  view.hide(bounds.dataFolder);
  for (const path of [...RESERVED_NAMES.map((name) => join(root, name)), ...bounds.gitPaths])
    view.protect(path);
  for (const path of ['.gitconfig', '.config/git/config']) hideCredentials(join(home, path));
  if (git) {
    for (const folder of [git.common, git.own ?? git.common]) {
      for (const { path } of [...GIT_CONTROLS, { path: 'gitdir' }]) view.protect(join(folder, path));
    }
    hideCredentials(join(git.common, 'config'));
    // Or `git clean` and `git stash -u` would fail on the placeholders.
    const absent = RESERVED_NAMES.filter((name) => (statsOf(join(root, name))?.mode ?? 0) & 0o1000);
    view.rewrite(join(git.common, 'info/exclude'), (text) => [text, ...absent].join('\n/'));
  }
  if (!git || git.own) view.protect(join(root, '.git'));

  for (const { path, concerns } of findings) {
    if (concerns.includes('read-denied')) view.hide(path);
    if (concerns.includes('write-denied')) view.protect(path);
    if (concerns.includes('secret')) hideCredentials(path);
    if (concerns.includes('git') && path !== join(root, '.git')) {
      view.protect(path);
      hideCredentials(join(path, 'config'));
    }
  }
  return view.mounts();
}

const real = (path: string) => resolvePath('/', path);

class View {
  private readonly byPath = new Map<string, Mount>();

  constructor(private readonly writable: string[]) {
    for (const path of writable) this.byPath.set(path, { path, as: 'writable' });
  }

  protect(named: string): void {
    const path = real(named);
    if (this.isWritable(path) && statsOf(path)) this.add({ path, as: 'read-only' });
  }

  hide(named: string): void {
    const path = real(named);
    const stats = statsOf(path);
    if (stats?.isDirectory()) this.add({ path, as: 'empty' });
    else if (stats?.isFile()) this.add({ path, as: 'unreadable' });
  }

  hideSecret(named: string): void {
    const parts = CREDENTIALS_IN.find(({ file }) => file.test(named))?.parts;
    if (parts && smallText(real(named)) !== undefined) this.rewrite(named, (text) => text.replace(parts, ''));
    else this.hide(named);
  }

  rewrite(named: string, change: (text: string) => string): void {
    const path = real(named);
    const text = smallText(path);
    if (text === undefined) return;
    const content = change(text);
    if (content === text) this.protect(path);
    else this.add({ path, as: 'copy', content });
  }

  mounts(): Mount[] {
    const mounts = [...this.byPath.values()].filter((mount) => this.isNeeded(mount));
    if (mounts.length <= MOST_MOUNTS) return mounts.sort((a, b) => a.path.length - b.path.length);
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `The sandbox covers at most ${MOST_MOUNTS} secret or denied paths, and here are ${mounts.length}.`,
    );
  }

  private add(mount: Mount): void {
    this.keepStrictest(mount);
    // A mount point cannot be renamed. A file that is secret by its own name stays so wherever it is moved.
    if (mount.as === 'unreadable' && isSecretPath(basename(mount.path))) return;
    for (const path of foldersAbove(mount.path)) {
      if (this.isWritable(path)) this.keepStrictest({ path, as: 'writable' });
    }
  }

  private keepStrictest(mount: Mount): void {
    const known = this.byPath.get(mount.path);
    if (!known || STRICTNESS.indexOf(mount.as) > STRICTNESS.indexOf(known.as))
      this.byPath.set(mount.path, mount);
  }

  /** Nothing may open a way into a folder that is covered, except the writable folders themselves. */
  private isNeeded({ path, as }: Mount): boolean {
    if (this.writable.includes(path)) return true;
    for (const folder of foldersAbove(path)) {
      const cover = this.byPath.get(folder)?.as;
      if (cover === 'empty' || (cover === 'read-only' && (as === 'writable' || as === 'read-only')))
        return false;
      if (this.writable.includes(folder)) break;
    }
    return true;
  }

  private isWritable(path: string): boolean {
    return this.writable.some((folder) => below(folder, path));
  }
}

function* foldersAbove(path: string): Generator<string> {
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) yield folder;
}
