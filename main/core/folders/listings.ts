import type { Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { KiB, MiB } from '../../../shared/limits';
import { type Aside, job } from '../../base/aside';
import type { Steps } from '../../base/steps';
import { exactEntriesIn, onDisk } from '../../platform/byte-names';
import { statsOf } from '../../platform/file-probes';

export type Kind = 'folder' | 'link' | 'file';

/** What a folder held when it was read. Each reading is a new object. */
export interface Listing {
  /** Each entry as a letter for its kind, its name and a NUL. One text is small to keep, and quick to pass and compare. */
  entries: string;
  stamp?: string;
  /** The folder had not changed for so long that any further change would have moved its time. */
  settled?: 'likely' | 'surely';
  /** It is there, and cannot be read. */
  unlisted?: true;
}

/** The folders that have been checked for one purpose, so that the walks that serve it check each only once. */
export type Look = Map<string, Listing>;

const KINDS: Partial<Record<string, Kind>> = { d: 'folder', l: 'link', f: 'file' };
const NO_FOLDER: Listing = { entries: '' };

/** The coarsest clock of any file system. */
const SURELY_SETTLED_MS = 2000;
/** A folder of about a thousand entries takes this much, on the disk or as a listing. */
const LARGE_FOLDER = 16 * KiB;
/** From this many on, folders are checked on another thread, in batches. */
const MANY_FOLDERS = 200;
const BATCH = 2500;

/** What tells that a file or a folder has changed, once it is settled. */
export const stampOf = ({ ino, size, ctimeMs }: Stats) => `${ino}:${size}:${ctimeMs}`;

/** False while it could change again without its time moving. */
export const isSettled = ({ ctimeMs }: Stats) =>
  Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? SURELY_SETTLED_MS : 20);

export const entriesOf = (entries: string) => entries.split('\0').slice(0, -1);
export const othersThanFiles = ({ entries }: Listing) => entries.match(/(?<![^\0])[dl][^\0]+/g) ?? [];
export const kindOf = (entry: string) => KINDS[entry.charAt(0)] ?? 'file';
export const nameIn = (entry: string) => entry.slice(1);

/** The listings of those folders that no longer have the stamp that is given for them. */
export const READ_FOLDERS = job('read folders', (folders: string[], stamps: (string | undefined)[]) =>
  folders.map((folder, at): Listing | undefined => {
    const stats = statsOf(onDisk(folder));
    if (!stats?.isDirectory()) return NO_FOLDER;
    return stampOf(stats) === stamps[at] ? undefined : read(folder, stats);
  }),
);

function read(folder: string, stats: Stats): Listing {
  const isSure = Date.now() - stats.ctimeMs > SURELY_SETTLED_MS;
  const settled = isSure ? 'surely' : isSettled(stats) ? 'likely' : undefined;
  try {
    const entries = exactEntriesIn(folder)
      .map((entry) => `${entry.isDirectory() ? 'd' : entry.isSymbolicLink() ? 'l' : 'f'}${entry.name}\0`)
      .join('');
    return { entries, stamp: stampOf(stats), settled };
  } catch {
    return { entries: '', unlisted: true };
  }
}

const isLarge = (listing: Listing | undefined) => (listing?.entries.length ?? 0) > LARGE_FOLDER;

/** The one memory of what folders hold. A folder is read again only when it has changed. */
export class Listings {
  private readonly known = new LRUCache<string, Listing>({
    maxSize: 128 * MiB,
    sizeCalculation: ({ entries }, folder) => 200 + folder.length + entries.length,
  });

  constructor(private readonly aside: Aside) {}

  /** Adds these folders, as they are now, to `look`. */
  *check(folders: string[], look: Look): Steps {
    const unseen = folders.filter((folder) => !look.has(folder));
    const isSure = (listing: Listing) => listing.settled === 'surely';
    if (unseen.length < MANY_FOLDERS) {
      for (const folder of unseen) yield void look.set(folder, yield* this.current(folder, isSure));
      return;
    }
    for (let from = 0; from < unseen.length; from += BATCH) {
      const batch = unseen.slice(from, from + BATCH);
      const known = batch.map((folder) => this.known.get(folder));
      const stamps = known.map((listing) => (listing && isSure(listing) ? listing.stamp : undefined));
      const changed = yield* this.aside.step(READ_FOLDERS, [batch, stamps], true);
      for (const [at, folder] of batch.entries()) {
        if (changed[at]) this.known.set(folder, changed[at]);
        look.set(folder, changed[at] ?? known[at] ?? NO_FOLDER);
      }
    }
  }

  /**
   * For what every action looks at. A large folder counts as unchanged while its time is, even if that is only just so.
   * What was put there in the same tick of the clock is then found by the next `check`.
   */
  glanceAt(folder: string): Steps<Listing> {
    return this.current(folder, (listing) => listing.settled !== undefined || isLarge(listing));
  }

  /** Runs Reins' own write of one file. A large folder's listing is then amended, which spares a glance reading it. */
  amendedBy<T>(file: string, write: () => T): T {
    const listing = this.known.get(dirname(file));
    const stats = isLarge(listing) && statsOf(dirname(file));
    const result = write();
    if (stats && stampOf(stats) === listing?.stamp) this.amend(file);
    return result;
  }

  private amend(file: string): void {
    const [folder, entry] = [dirname(file), `f${basename(file)}\0`];
    const [stats, entries] = [statsOf(folder), this.known.get(folder)?.entries];
    if (!stats || entries === undefined || !statsOf(file)?.isFile()) return;
    const isListed = entries.startsWith(entry) || entries.includes(`\0${entry}`);
    this.known.set(folder, { entries: isListed ? entries : entries + entry, stamp: stampOf(stats) });
  }

  private *current(folder: string, isTrusted: (listing: Listing) => boolean): Steps<Listing> {
    const stats = statsOf(onDisk(folder));
    if (!stats?.isDirectory()) return NO_FOLDER;
    const known = this.known.get(folder);
    if (known?.stamp === stampOf(stats) && isTrusted(known)) return known;
    const [listing = NO_FOLDER] =
      stats.size > 2 * LARGE_FOLDER || isLarge(known)
        ? yield* this.aside.step(READ_FOLDERS, [[folder], []], true)
        : [read(folder, stats)];
    this.known.set(folder, listing);
    return listing;
  }
}
