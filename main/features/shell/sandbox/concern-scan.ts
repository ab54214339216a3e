import { type Dirent, readdirSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { ReinsError } from '../../../../shared/errors';
import { statsOf } from '../../../platform/file-probes';
import { joinAsWritten } from '../../../platform/paths';
import { UNSEARCHED } from './protected-places';

const MOST_FOLDERS = 200_000;
/** A folder that changed this recently could change again without its time moving. */
const SETTLE_MS = 2000;

/** Why a path needs a mount of its own. */
export type Concern = 'secret' | 'read-denied' | 'write-denied' | 'git';
export type ConcernsOf = (path: string, isFolder: boolean) => Concern[];
export interface Finding {
  path: string;
  concerns: Concern[];
}

interface Listing {
  stamp?: string;
  folders: string[];
  findings: Finding[];
}

/** Finds the paths of concern in a tree. After the first time, only folders that have changed are read. */
export class ConcernScan {
  private listings = new Map<string, Listing>();

  constructor(
    private readonly root: string,
    private readonly concernsOf: ConcernsOf,
    private readonly depth: number,
  ) {}

  async findings(): Promise<Finding[]> {
    const listings = new Map<string, Listing>();
    let level = [this.root];
    let breathed = performance.now();
    for (let depth = 0; depth < this.depth && level.length > 0; depth++) {
      for (const folder of level) {
        listings.set(folder, this.listingOf(folder));
        if (listings.size > MOST_FOLDERS) {
          throw new ReinsError('LIMIT_EXCEEDED', `${this.root} has over ${MOST_FOLDERS} folders to check.`);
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
      return { folders: [], findings: [{ path: folder, concerns: ['read-denied'] }] };
    }
    const listing: Listing = { stamp: settled ? stamp : undefined, folders: [], findings: [] };
    for (const entry of entries) {
      const path = joinAsWritten(folder, entry.name);
      const concerns = this.concernsOf(path, entry.isDirectory());
      if (concerns.length > 0) listing.findings.push({ path, concerns });
      const hidden = concerns.includes('read-denied') || concerns.includes('secret');
      if (entry.isDirectory() && !hidden && !UNSEARCHED.has(entry.name)) listing.folders.push(path);
    }
    return listing;
  }
}
