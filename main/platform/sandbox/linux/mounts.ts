import { mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { smallText, statsOf } from '../../file-probes';
import { below, followLinks } from '../../paths';
import { type Bounds, viewOf } from '../back-end';
import { entryOfTmp, type TemporaryFolder, TMP } from './temporary-folder';

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

export type Mount = { path: string } & (
  | { as: 'writable' | 'shown' | 'replaced' | 'read-only'; source?: string }
  | { as: 'empty' | 'unreadable' }
  | { as: 'copy'; content: string }
);

/** A real path that the command could reach if its mount were lifted. */
export interface Cover {
  path: string;
  movable: boolean;
}

const STRICTNESS: Mount['as'][] = [
  'shown',
  'writable',
  'replaced',
  'read-only',
  'copy',
  'unreadable',
  'empty',
];

/** How the sandbox's view differs from a read-only machine, with each folder before what is in it. */
export function mountsFor(
  { writable, visible, restrictions }: Pick<Bounds, 'writable' | 'visible' | 'restrictions'>,
  temporary: TemporaryFolder,
): { mounts: Mount[]; covers: Cover[] } {
  const view = new View(writable);
  const views: Mount[] = [];
  // What is replaced comes first, since it decides where the paths below it lead.
  const inOrder = restrictions.toSorted((a, b) => Number(b.as === 'replaced') - Number(a.as === 'replaced'));
  for (const restriction of inOrder) {
    const path = followLinks(restriction.path);
    if (restriction.as === 'replaced') view.replace(path, restriction.by);
    else if (restriction.as === 'real') view.replace(path, path);
    else if (restriction.as === 'viewed') views.push({ path: viewOf(path), as: 'read-only', source: path });
    else if (restriction.as === 'read-only') view.protect(path);
    else if (restriction.as === 'hidden') view.hide(path, restriction);
    else if (restriction.as === 'blank') view.blank(path);
    else if (restriction.as === 'store') view.protect(path);
    else view.rewrite(path, restriction.change);
  }

  const needed = view.mounts();
  const opened = needed.filter(({ as }) => as === 'writable' || as === 'replaced').map(({ path }) => path);
  const lent = temporary.lend(opened, visible);
  const isPresent = (path: string) =>
    writable.includes(TMP) || [undefined, ...lent].includes(entryOfTmp(path));
  const missing = opened.find((path) => !isPresent(path));
  if (missing) throw new Error(`The session's own /tmp has something in the place of ${missing}.`);
  const present = needed.filter(({ path }) => isPresent(path));
  if (present.length > MOST_MOUNTS) {
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `The sandbox covers at most ${MOST_MOUNTS} secret or denied paths, and here are ${present.length}.`,
    );
  }
  return {
    mounts: [
      { path: TMP, as: 'replaced', source: temporary.folder },
      ...lent.map((path): Mount => ({ path, as: 'read-only' })),
      ...present,
      ...views,
    ],
    covers: view.covers(present),
  };
}

class View {
  private readonly byPath = new Map<string, Mount>();
  /** Where the content of each writable folder really is. */
  private readonly sources = new Map<string, string>();
  private readonly movable = new Set<string>();
  /** What can still be read in each hidden folder. */
  private readonly exceptions = new Map<string, string[]>();

  constructor(private readonly writable: string[]) {
    for (const path of writable) {
      this.byPath.set(path, { path, as: 'writable' });
      this.sources.set(path, path);
    }
  }

  replace(path: string, source: string): void {
    this.sources.set(path, source);
    this.add({ path, as: 'replaced', source });
  }

  protect(path: string): void {
    if (this.sourceOf(path) && statsOf(path)) this.add({ path, as: 'read-only' });
  }

  hide(path: string, { movable = false, except = [] }: { movable?: boolean; except?: string[] }): void {
    const stats = statsOf(path);
    if (stats?.isDirectory()) {
      const shown = except.map(followLinks).filter((inner) => below(path, inner) && statsOf(inner));
      // A folder that is hidden for two reasons has no exceptions.
      this.exceptions.set(path, this.exceptions.has(path) ? [] : shown);
      for (const inner of shown) this.keepStrictest({ path: inner, as: 'shown' });
      this.add({ path, as: 'empty' });
    } else if (stats?.isFile() && !movable) this.add({ path, as: 'unreadable' });
    else if (stats?.isFile()) {
      this.keepStrictest({ path, as: 'unreadable' });
      this.movable.add(path);
    }
  }

  blank(path: string): void {
    if (statsOf(path)?.isFile()) this.add({ path, as: 'copy', content: '' });
    else this.hide(path, {});
  }

  rewrite(path: string, change: (text: string) => string): void {
    const text = smallText(path);
    if (text === undefined) return;
    const content = change(text);
    if (content === text) this.protect(path);
    else this.add({ path, as: 'copy', content });
  }

  mounts(): Mount[] {
    return [...this.byPath.values()]
      .filter((mount) => this.isNeeded(mount))
      .sort((a, b) => a.path.length - b.path.length)
      .map((mount) => (mount.as === 'writable' ? this.withSource(mount.path) : mount));
  }

  /** A mount inside a replaced folder is out of the user's reach, and so cannot be lifted. */
  covers(mounts: Mount[]): Cover[] {
    return mounts
      .filter(({ path, as }) => as !== 'writable' && this.sourceOf(dirname(path)) === dirname(path))
      .map(({ path }) => ({ path, movable: this.movable.has(path) }));
  }

  private withSource(path: string): Mount {
    const source = this.sourceOf(path) ?? path;
    // A placeholder is not part of a copy.
    if (source !== path) mkdirSync(source, { recursive: true });
    return { path, as: 'writable', source };
  }

  private add(mount: Mount): void {
    this.keepStrictest(mount);
    // A mount point cannot be renamed, so making one of each folder above keeps the path where it is.
    for (const path of foldersAbove(mount.path)) {
      if (this.sourceOf(path)) this.keepStrictest({ path, as: 'writable' });
    }
  }

  private keepStrictest(mount: Mount): void {
    const known = this.byPath.get(mount.path);
    if (!known || STRICTNESS.indexOf(mount.as) > STRICTNESS.indexOf(known.as))
      this.byPath.set(mount.path, mount);
  }

  /** Nothing may open a way into a folder that is covered, except the writable folders and its own exceptions. */
  private isNeeded({ path, as }: Mount): boolean {
    if (this.writable.includes(path)) return true;
    for (const folder of foldersAbove(path)) {
      const isExcepted = this.exceptions.get(folder)?.some((inner) => below(inner, path));
      const cover = isExcepted ? undefined : this.byPath.get(folder)?.as;
      const hides = STRICTNESS.indexOf(as) > STRICTNESS.indexOf('read-only');
      if (cover === 'empty' || (cover === 'read-only' && !hides)) return false;
      // What is writable can be read already.
      if (this.writable.includes(folder)) return as !== 'shown';
    }
    return true;
  }

  /** Undefined for a path that is not writable. */
  private sourceOf(path: string): string | undefined {
    for (const folder of [path, ...foldersAbove(path)]) {
      const source = this.sources.get(folder);
      if (source) return join(source, relative(folder, path));
    }
    return undefined;
  }
}

function* foldersAbove(path: string): Generator<string> {
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) yield folder;
}
