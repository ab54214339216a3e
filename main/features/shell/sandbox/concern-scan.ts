import { type Dirent, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ReinsError } from '../../../../shared/errors';
import { statsOf } from '../../../platform/file-probes';
import { joinAsWritten } from '../../../platform/paths';
import { UNSEARCHED } from './protected-places';

const MOST_FOLDERS = 200_000;
/** A folder that changed this recently could change again without its time moving. */
const SETTLE_MS = 2000;

/** Why a path needs a mount of its own, or watching. `git` is a `.git`, or the `HEAD` of what may be a bare repository. */
export type Concern = 'secret' | 'read-denied' | 'write-denied' | 'protected' | 'git' | 'unlisted';
export type ConcernsOf = (path: string, kind: 'folder' | 'link' | 'file') => Concern[];
export interface Finding {
  path: string;
  concerns: Concern[];
}

export interface Reach {
  depth?: number;
  mostFolders?: number;
  /** By default, every folder is entered but those of installed packages and caches. */
  enters?: (folder: string) => boolean;
}

export const isSearched = (folder: string) => !UNSEARCHED.has(basename(folder));

interface Listing {
  stamp?: string;
  /** The root's plain files of no concern. Placeholders change the root with every command, and rules are slow to match. */
  ordinary?: Set<string>;
  folders: string[];
  findings: Finding[];
}

/** Finds the paths of concern in a tree. After the first time, only folders that have changed are read. */
export class ConcernScan {
  private listings = new Map<string, Listing>();

  constructor(
    private readonly root: string,
    private readonly concernsOf: ConcernsOf,
    private readonly reach: Reach = {},
  ) {}

  async findings(): Promise<Finding[]> {
    const { depth: deepest = Infinity, mostFolders = MOST_FOLDERS } = this.reach;
    const listings = new Map<string, Listing>();
    let level = [this.root];
    let breathed = performance.now();
    for (let depth = 0; depth < deepest && level.length > 0; depth++) {
      for (const folder of level) {
        listings.set(folder, this.listingOf(folder));
        if (listings.size > mostFolders) {
          throw new ReinsError('LIMIT_EXCEEDED', `${this.root} has over ${mostFolders} folders to check.`);
        }
        if (performance.now() - breathed < 10) continue;
        await breathe();
        breathed = performance.now();
      }
      level = level.flatMap((folder) => listings.get(folder)?.folders ?? []);
    }
    this.listings = listings;
    return [...listings.values()].flatMap(({ findings }) => findings);
  }

  private listingOf(folder: string): Listing {
    const stats = statsOf(folder);
    if (!stats?.isDirectory()) return { folders: [], findings: [] };
    const stamp = `${stats.ino}:${stats.ctimeMs}`;
    const known = this.listings.get(folder);
    if (known?.stamp === stamp) return known;

    const settled = Date.now() - stats.ctimeMs > SETTLE_MS;
    let entries: Dirent[];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch {
      // A command could make it readable again, and nobody knows what is in it.
      return { folders: [], findings: [{ path: folder, concerns: ['unlisted'] }] };
    }
    const ordinary = folder === this.root ? new Set<string>() : undefined;
    const listing: Listing = { stamp: settled ? stamp : undefined, folders: [], findings: [], ordinary };
    for (const entry of entries) {
      if (entry.isFile() && known?.ordinary?.has(entry.name)) {
        ordinary?.add(entry.name);
        continue;
      }
      const path = joinAsWritten(folder, entry.name);
      const concerns = this.concernsOf(
        path,
        entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'file',
      );
      if (concerns.length > 0) listing.findings.push({ path, concerns });
      else if (entry.isFile()) ordinary?.add(entry.name);
      const hidden = concerns.includes('read-denied') || concerns.includes('secret');
      if (entry.isDirectory() && !hidden && (this.reach.enters ?? isSearched)(path))
        listing.folders.push(path);
    }
    return listing;
  }
}
