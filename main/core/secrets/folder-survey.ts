import type { Stats } from 'node:fs';
import { entriesIn, statsOf } from '../../platform/file-probes';
import { joinAsWritten } from '../../platform/paths';

/** Installed packages and caches: large, and their keys are samples. */
const UNSEARCHED = new Set(['node_modules', 'site-packages', '__pycache__', '.cache', '.npm', '.git']);
const MOST_FOLDERS = 200_000;
/** Every edit changes its folder. In haste, one with this many entries is read again only once a second. */
const LARGE_FOLDER = 1000;
const REREAD_MS = 1000;

interface Listing {
  stamp?: string;
  folders: string[];
  /** Those still to be looked at, and those that were worth looking at again. */
  files: Set<string>;
  /** Until when a hasty walk takes it as it is. */
  trustedUntil: number;
}

/** What tells that a file or a folder has changed. Undefined while it could change again without its time moving. */
export function stampOf({ ino, size, ctimeMs }: Stats): string | undefined {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Date.now() - ctimeMs > tickMs ? `${ino}:${size}:${ctimeMs}` : undefined;
}

/** A walk through a tree, nearest folders first, which reads only the folders that have changed since the last. */
export class FolderSurvey {
  private listings = new Map<string, Listing>();

  constructor(
    private readonly root: string,
    private readonly isCandidate: (path: string) => boolean,
    /** Looks at a candidate, and says whether to look again even if its folder does not change. */
    private readonly look: (path: string) => boolean,
  ) {}

  /** Yields after each folder and each file, so that the caller decides how much to do at once. */
  *steps({ hasty = false } = {}): Generator<void, string[]> {
    const [folders, kept] = [[this.root], new Array<string>()];
    const seen = new Map<string, Listing>();
    for (const folder of folders) {
      const known = this.listings.get(folder);
      const listing =
        hasty && known && performance.now() < known.trustedUntil ? known : this.listingOf(folder);
      this.listings.set(folder, listing);
      seen.set(folder, listing);
      yield;
      for (const file of listing.files) {
        if (this.look(file)) kept.push(file);
        else listing.files.delete(file);
        yield;
      }
      for (const next of listing.folders) if (folders.length < MOST_FOLDERS) folders.push(next);
    }
    this.listings = seen;
    return kept;
  }

  private listingOf(folder: string): Listing {
    const stats = statsOf(folder);
    const listing: Listing = {
      stamp: stats && stampOf(stats),
      folders: [],
      files: new Set(),
      trustedUntil: 0,
    };
    const known = this.listings.get(folder);
    if (known?.stamp !== undefined && known.stamp === listing.stamp) return known;
    const entries = stats?.isDirectory() ? entriesIn(folder) : [];
    if (entries.length >= LARGE_FOLDER) listing.trustedUntil = performance.now() + REREAD_MS;
    for (const entry of entries) {
      const path = joinAsWritten(folder, entry.name);
      if (entry.name === '.git' && entry.isDirectory()) listing.files.add(joinAsWritten(path, 'config'));
      else if (entry.isDirectory()) {
        if (!UNSEARCHED.has(entry.name)) listing.folders.push(path);
      } else if (this.isCandidate(path)) listing.files.add(path);
    }
    return listing;
  }
}
