import { dirname } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { smallText, statsOf } from '../../file-probes';
import { below, followLinks } from '../../paths';
import type { Restriction } from '../back-end';

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

export type Mount = { path: string } & (
  { as: 'writable' | 'read-only' | 'empty' | 'unreadable' } | { as: 'copy'; content: string }
);

const STRICTNESS: Mount['as'][] = ['writable', 'read-only', 'copy', 'unreadable', 'empty'];

/** How the sandbox's view differs from a read-only machine, with each folder before what is in it. */
export function mountsFor(writable: string[], restrictions: Iterable<Restriction>): Mount[] {
  const view = new View(writable);
  for (const restriction of restrictions) {
    const path = followLinks(restriction.path);
    if (restriction.as === 'read-only') view.protect(path);
    else if (restriction.as === 'hidden') view.hide(path, restriction.movable);
    else view.rewrite(path, restriction.change);
  }
  return view.mounts();
}

class View {
  private readonly byPath = new Map<string, Mount>();

  constructor(private readonly writable: string[]) {
    for (const path of writable) this.byPath.set(path, { path, as: 'writable' });
  }

  protect(path: string): void {
    if (this.isWritable(path) && statsOf(path)) this.add({ path, as: 'read-only' });
  }

  hide(path: string, movable: boolean): void {
    const stats = statsOf(path);
    if (stats?.isDirectory()) this.add({ path, as: 'empty' });
    else if (stats?.isFile() && movable) this.keepStrictest({ path, as: 'unreadable' });
    else if (stats?.isFile()) this.add({ path, as: 'unreadable' });
  }

  rewrite(path: string, change: (text: string) => string): void {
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
    // A mount point cannot be renamed, so making one of each folder above keeps the path where it is.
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
