import type { Steps } from '../../base/steps';
import { joinAsWritten } from '../../platform/paths';
import { entriesOf, type Kind, kindOf, type Listing, type Listings, type Look, nameIn } from './listings';

export const MOST_FOLDERS = 200_000;

/** What a walk makes of one entry. It must depend only on the path and the kind, since it is remembered. */
interface Sorted<Found> {
  found?: Found;
  enters?: boolean;
}

export interface WalkedFolder<Found> {
  path: string;
  listing: Listing;
  /** Whoever walks may take out what it is done with. All of it comes back when the folder changes. */
  found: Set<Found>;
  /** The folders to go on to. */
  inner: string[];
  /** The entries that gave either. */
  notable: Map<string, Sorted<Found>>;
}

export interface Reach {
  depth?: number;
  mostFolders?: number;
}

/** Finds things in a tree, nearest folders first. After the first time, only the entries that are new are sorted. */
export class FolderWalk<Found> {
  private walked = new Map<string, WalkedFolder<Found>>();

  constructor(
    private readonly listings: Listings,
    private readonly root: string,
    private readonly sort: (path: string, kind: Kind) => Sorted<Found>,
    private readonly reach: Reach = {},
  ) {}

  /** It is not `whole` if the tree has more folders than it may walk. */
  *all(look: Look = new Map()): Steps<{ folders: WalkedFolder<Found>[]; whole: boolean }> {
    const { depth: deepest = Infinity, mostFolders = MOST_FOLDERS } = this.reach;
    const walked = new Map<string, WalkedFolder<Found>>();
    let [level, whole] = [[this.root], true];
    for (let depth = 0; depth < deepest && level.length > 0; depth++) {
      whole &&= walked.size + level.length <= mostFolders;
      const paths = level.slice(0, mostFolders - walked.size);
      yield* this.listings.check(paths, look);
      level = [];
      for (const path of paths) {
        const folder = yield* this.sorted(path, look.get(path) ?? { entries: '' });
        walked.set(path, folder);
        for (const inner of folder.inner) level.push(inner);
        yield;
      }
    }
    this.walked = walked;
    return { folders: [...walked.values()], whole };
  }

  /** One folder of the tree. */
  *glanceAt(path: string): Steps<WalkedFolder<Found>> {
    return yield* this.sorted(path, yield* this.listings.glanceAt(path));
  }

  private *sorted(path: string, listing: Listing): Steps<WalkedFolder<Found>> {
    const earlier = this.walked.get(path);
    if (earlier?.listing === listing) return earlier;
    const notable = yield* this.notableIn(path, listing.entries, earlier);
    const folder: WalkedFolder<Found> = { path, listing, notable, found: new Set(), inner: [] };
    for (const [entry, { found, enters }] of notable) {
      if (found !== undefined) folder.found.add(found);
      if (enters) folder.inner.push(joinAsWritten(path, nameIn(entry)));
    }
    this.walked.set(path, folder);
    return folder;
  }

  private *notableIn(path: string, entries: string, earlier?: WalkedFolder<Found>) {
    const before = earlier?.listing.entries ?? '';
    if (earlier && entries === before) return earlier.notable;
    const hasGrown = entries.startsWith(before);
    const notable = new Map(hasGrown ? earlier?.notable : undefined);
    const known = new Set<string>();
    if (!hasGrown) for (const entry of entriesOf(before)) yield void known.add(entry);
    for (const entry of entriesOf(hasGrown ? entries.slice(before.length) : entries)) {
      const sorted = known.has(entry)
        ? earlier?.notable.get(entry)
        : this.sort(joinAsWritten(path, nameIn(entry)), kindOf(entry));
      if (sorted?.found !== undefined || sorted?.enters) notable.set(entry, sorted);
      yield;
    }
    return notable;
  }
}
