import { accessSync, closeSync, constants, fstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { basename, posix } from 'node:path';
import { systemCode } from '../../../../shared/errors';
import { LIMITS, SECOND } from '../../../../shared/limits';
import { sha256 } from '../../../base/digest';
import { assertSameFolder, inParent } from '../../../platform/anchored';
import { statsOf } from '../../../platform/file-probes';
import type { LocatedFolder } from '../../../platform/folder-identity';
import type { OpenFolder } from '../../../platform/open-folder';
import { foldName, joinAsWritten, namesOf } from '../../../platform/paths';
import { isPlaceholder, KEEPER, STICKY } from '../../../platform/sandbox/placeholders';
import { HELD, isGeneratedName, WHY_UNHELD } from './bounds';
import { chunksIn } from './chunks';
import type { Contents } from './contents';
import { type Change, childOf, type Entry, foldersAbove, isFolder, same } from './entry';
import { parseIndex } from './git-index';
import { gitPathOf } from './git-paths';
import type { Known, KnownEntries, Stamp } from './known';
import type { Lookahead, SecondWalker } from './second-walker';

export interface Found extends Change {
  /** Its folder had not been listed before, so it may have been like this all along. */
  learned: boolean;
}

/** One round of looking. */
interface Pass {
  /** It enters folders. Otherwise it looks only at the paths that it is given. */
  deep: boolean;
  found: Found[];
  startedAt: number;
  /** How many more bytes the disk can spare. */
  room: number;
  ahead?: Lookahead;
  /** It makes the list of files anew. */
  newList?: string[];
}

interface Place {
  folder: string;
  name: string;
  /** All of `folder` was known before this pass. */
  listed: boolean;
}

interface Surroundings {
  known: KnownEntries;
  contents: Contents;
  walker: SecondWalker;
  /** Reins' own data folder, which a workspace may hold. */
  dataFolder?: string;
  /** All of it is a git folder. */
  isRepository: boolean;
}

/** The folder in which the root is listed, as `.`. */
const TOP = '';
const MOST_STAMPED_NAMES = 1000;
/** A stamp that nothing matches, so that its entry is read again. */
const UNTRUSTED = { ctimeMs: -1, mtimeMs: -1, ino: -1, size: -1 };
const LEFT_OUT: Entry = { kind: 'unheld', folder: true, why: WHY_UNHELD.within, stamp: '' };
const MISNAMED: Known = {
  entry: { kind: 'unheld', folder: false, why: WHY_UNHELD.unreadable, stamp: '' },
  ...UNTRUSTED,
};

/** A folder on disk, and what it held when it was last looked at. Looking again tells what has changed. */
export class Tree {
  /** The folders that the last scan did not enter. */
  leftOut: string[] = [];
  /** The files that a scan found unchanged, absolute and in order, and how many others the last one found. */
  private files: string[] = [];
  private unlisted = 0;
  /** Large folders with a generated folder's name, in which git tracks files. */
  private readonly tracked = new Set<string>();

  constructor(
    readonly folder: LocatedFolder,
    private readonly around: Surroundings,
  ) {}

  scan(now: number, room: number): Found[] {
    const pass = {
      ...this.start(true, now, room),
      ahead: this.around.walker.start(this.files),
      newList: this.unlisted * 10 >= this.files.length ? [] : undefined,
    };
    [this.leftOut, this.unlisted] = [[], 0];
    this.visit(pass, this.top(), this.statsAt(this.top()));
    pass.ahead?.stop();
    this.files = pass.newList ?? this.files;
    return pass.found;
  }

  /** Looks at these paths and the folders above them, wherever they lie. */
  look(paths: string[], now: number, room: number): Found[] {
    const pass = this.start(false, now, room);
    // A file system may find one file or folder under two spellings, or by a short name or a stream's. Then only the
    // listing of the folder above tells which it has.
    const spellings = Map.groupBy(new Set(paths.flatMap((path) => [path, ...foldersAbove(path)])), foldName);
    const listings = new Map<string, string[] | undefined>();
    const isMisspelt = (folder: string, name: string) => {
      if (folder === TOP) return false;
      if (spellings.get(foldName(childOf(folder, name)))?.length === 1 && !/[~:]/.test(name)) return false;
      if (!listings.has(folder)) listings.set(folder, namesIn(this.absolute(folder)));
      return listings.get(folder)?.includes(name) === false;
    };
    for (const path of paths) {
      let { folder, listed } = this.top();
      for (const name of ['.', ...namesOf(path)]) {
        const isAbsent = isMisspelt(folder, name);
        this.visit(pass, { folder, name, listed }, isAbsent ? undefined : this.statsAt({ folder, name }));
        const known = this.around.known.in(folder).get(name);
        if (!isFolder(known?.entry)) break;
        folder = pathOf({ folder, name });
        listed &&= known?.listed === true;
      }
    }
    return pass.found;
  }

  at(path: string): Entry | undefined {
    return this.around.known.in(path === '.' ? TOP : posix.dirname(path)).get(posix.basename(path))?.entry;
  }

  /** All that is known beneath a folder. */
  *under(folder: string): Generator<[path: string, entry: Entry]> {
    for (const [name, { entry }] of this.around.known.in(folder)) {
      yield [childOf(folder, name), entry];
      if (entry.kind === 'folder') yield* this.under(childOf(folder, name));
    }
  }

  private start(deep: boolean, now: number, room: number): Pass {
    assertSameFolder(this.folder);
    this.around.known.touch(now);
    return { deep, found: [], startedAt: Date.now(), room };
  }

  private top(): Place {
    return { folder: TOP, name: '.', listed: this.at('.') !== undefined };
  }

  private absolute(path: string): string {
    return path === '.' ? this.folder.root : joinAsWritten(this.folder.root, path);
  }

  private statsAt(place: Omit<Place, 'listed'>): Stats | undefined {
    return statsOf(this.absolute(pathOf(place)));
  }

  private visit(pass: Pass, place: Place, stats: Stats | undefined): void {
    const known = this.around.known.in(place.folder).get(place.name);
    if (stats && stats.mode & STICKY && holdsOnlyPlaceholders(this.absolute(pathOf(place))))
      return this.record(pass, place, undefined);
    if (stats?.isDirectory()) return this.visitFolder(pass, place, stats, known);
    if (known && stats && isCurrent(known, stats)) return;
    const entry = stats && this.read(pass, pathOf(place), stats, known);
    this.record(pass, place, entry && { entry, ...stampOf(pass, stats) });
  }

  private visitFolder(pass: Pass, place: Place, stats: Stats, known: Known | undefined): void {
    const path = pathOf(place);
    const absolute = this.absolute(path);
    if (absolute === this.around.dataFolder) return;
    const entry: Entry = { kind: 'folder', mode: stats.mode & 0o7777 };
    // All that a new folder holds is new, provided that the folder is known to be.
    const listed = place.listed && (!isFolder(known?.entry) || known?.listed === true);
    if (!pass.deep) {
      const isLeftOut = known?.entry.kind === 'unheld' && known.entry.folder;
      if (!isLeftOut && !same(known?.entry, entry)) this.record(pass, place, { entry, ...UNTRUSTED, listed });
      return;
    }

    const unchanged = known?.listed === true && isCurrent(known, stats);
    const names = unchanged ? undefined : namesIn(absolute);
    const left = this.reasonToLeave(path, known, unchanged || names, stats);
    if (left) {
      this.leftOut.push(path);
      if (!same(known?.entry, left)) this.record(pass, place, { entry: left, ...UNTRUSTED });
      return;
    }
    if (!unchanged) this.record(pass, place, { entry, ...stampOf(pass, stats), listed: true });
    this.enter(pass, path, listed, names);
  }

  /** Without `names`, the folder still has those that are known. */
  private enter(pass: Pass, folder: string, listed: boolean, names?: string[]): void {
    const listing = this.around.known.in(folder);
    const absolute = this.absolute(folder);
    // What has gone is met first, and git's folder last, so that the room goes to the work tree.
    const all = names ? new Set([...listing.keys(), ...names]) : listing;
    const there = names && new Set(names);
    for (const name of all.keys()) {
      if (name === '.git') continue;
      const isThere = there?.has(name) ?? true;
      const known = listing.get(name);
      if (isThere && known && !isFolder(known.entry) && this.isUnchanged(pass, known, absolute, name))
        continue;
      const stats = isThere ? statsOf(joinAsWritten(absolute, name)) : undefined;
      // A name that is not UTF-8 is listed with U+FFFD in it, and nothing is found under that spelling.
      if (!stats && name.includes('\uFFFD') && isThere) this.record(pass, { folder, name, listed }, MISNAMED);
      else this.visit(pass, { folder, name, listed }, stats);
    }
    if (all.has('.git'))
      this.visit(pass, { folder, name: '.git', listed }, this.statsAt({ folder, name: '.git' }));
  }

  /** A scan spends its time here, so this makes no new path for a file that is in the list. */
  private isUnchanged(pass: Pass, known: Known, folder: string, name: string): boolean {
    const { place } = known;
    const listed = place === undefined ? undefined : this.files[place];
    const file = (pass.newList ? undefined : listed) ?? joinAsWritten(folder, name);
    if (place === undefined || !pass.ahead?.confirms(place, known)) {
      const stats = statsOf(file);
      if (!stats || !isCurrent(known, stats)) return false;
    }
    if (pass.newList) known.place = pass.newList.push(file) - 1;
    else if (listed === undefined) this.unlisted++;
    return true;
  }

  private record(pass: Pass, place: Place, next: Known | undefined): void {
    const { folder, name, listed } = place;
    const path = pathOf(place);
    const known = this.around.known.in(folder).get(name);
    if (isFolder(known?.entry) && !isFolder(next?.entry)) {
      for (const child of this.around.known.in(path).keys())
        this.record(pass, { folder: path, name: child, listed: listed && known?.listed === true }, undefined);
      this.around.known.release(path);
    }
    if (known ?? next) this.around.known.set(folder, name, next);
    // A folder that a command names inside one that is left out is known only by its name.
    const wasLeftOut =
      known?.entry.kind === 'folder' &&
      !listed &&
      !isFolder(next?.entry) &&
      this.around.known.in(TOP).get('.')?.listed;
    if (!same(known?.entry, next?.entry))
      pass.found.push({
        path,
        before: wasLeftOut ? LEFT_OUT : known?.entry,
        after: next?.entry,
        learned: !listed,
      });
  }

  /** `names` is true if the folder has those that are known, and undefined if it cannot be listed. */
  private reasonToLeave(
    path: string,
    known: Known | undefined,
    names: string[] | true | undefined,
    stats: Stats,
  ): Entry | undefined {
    const absolute = this.absolute(path);
    const unheld = (why: string): Entry => ({
      kind: 'unheld',
      folder: true,
      why,
      stamp: shallowStamp(absolute, stats),
    });
    if (!names) return unheld(WHY_UNHELD.unreadable);
    if (known?.entry.kind === 'unheld' && same(known.entry, unheld(known.entry.why))) return known.entry;
    if (
      isGeneratedName(posix.basename(path)) &&
      !this.inRepository(path) &&
      !this.tracked.has(path) &&
      !isSmall(absolute)
    ) {
      if (!this.isTracked(path)) return unheld(WHY_UNHELD.generated);
      this.tracked.add(path);
    }
    const fits =
      known?.listed ||
      names === true ||
      this.around.known.totals.entries + names.length <= LIMITS.historyEntries;
    return fits ? undefined : unheld(WHY_UNHELD.tooMany);
  }

  private inRepository(path: string): boolean {
    return this.around.isRepository || gitPathOf(path) !== undefined;
  }

  /** A `.gitkeep` or a `.gitignore` does not make a folder a source folder. */
  private isTracked(folder: string): boolean {
    const bytes = this.open('.git/index', (descriptor, { size }) =>
      Buffer.concat([...chunksIn(descriptor, size)]),
    );
    const prefix = Buffer.from(`${folder}/`).toString('latin1');
    const paths = [...((bytes && parseIndex(bytes))?.entries.keys() ?? [])];
    return paths.some((path) => path.startsWith(prefix) && !posix.basename(path).startsWith('.git'));
  }

  /** Undefined for a socket, a pipe or a device, which hold nothing. */
  private read(pass: Pass, path: string, stats: Stats, known: Known | undefined): Entry | undefined {
    const unheld = (why: string): Entry => ({
      kind: 'unheld',
      folder: false,
      why,
      stamp: [stats.ino, stats.size, stats.mtimeMs, stats.mode].join(),
    });
    if (stats.isSymbolicLink()) {
      const target = this.anchored(path, (folder, name) => readlinkSync(folder.at(name)));
      return target === undefined ? unheld(WHY_UNHELD.unreadable) : { kind: 'link', target };
    }
    if (!stats.isFile()) return undefined;
    if (stats.size > HELD.fileBytes && !this.inRepository(path)) return unheld(WHY_UNHELD.large);
    const growth = stats.size - (known?.entry.kind === 'file' ? known.entry.size : 0);
    const budget = stats.size > HELD.smallFileBytes ? HELD.largeFilesBytes : HELD.workspaceBytes;
    if (
      stats.size > pass.room ||
      (pass.deep && growth > 0 && this.around.known.totals.bytes + growth > budget)
    )
      return unheld(WHY_UNHELD.noRoom);
    pass.room -= stats.size;
    const entry = this.open(path, (descriptor, { mode, uid, gid }): Entry => ({
      kind: 'file',
      mode: mode & 0o7777,
      ...this.around.contents.put(chunksIn(descriptor, stats.size)),
      owner: { uid, gid },
    }));
    return entry ?? unheld(WHY_UNHELD.unreadable);
  }

  private open<T>(path: string, use: (descriptor: number, stats: Stats) => T): T | undefined {
    const descriptor = this.anchored(path, (folder, name) => folder.open(name, constants.O_RDONLY));
    if (descriptor === undefined) return undefined;
    try {
      const stats = fstatSync(descriptor);
      return stats.isFile() ? use(descriptor, stats) : undefined;
    } finally {
      closeSync(descriptor);
    }
  }

  /** Content is reached without following a link, so a folder that is swapped for one during a scan leads nowhere. */
  private anchored<T>(path: string, use: (folder: OpenFolder, name: string) => T): T | undefined {
    try {
      return inParent(this.folder, path, use);
    } catch (error) {
      if (systemCode(error) === 'WORKSPACE_UNTRUSTED') throw error;
      return undefined;
    }
  }
}

const pathOf = ({ folder, name }: Omit<Place, 'listed'>) => (folder === TOP ? '.' : childOf(folder, name));

function isCurrent(known: Known, { ctimeMs, mtimeMs, ino, size }: Stats): boolean {
  return known.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs && known.ino === ino && known.size === size;
}

/** A file that changed within a tick of the file system's clock could change again unseen, so its stamp is not trusted. */
function stampOf({ startedAt }: Pass, { ctimeMs, mtimeMs, ino, size }: Stats): Stamp {
  const tickMs = ctimeMs % 10 === 0 ? 2 * SECOND : 20;
  return ctimeMs > startedAt - tickMs ? UNTRUSTED : { ctimeMs, mtimeMs, ino, size };
}

/** The sandbox puts these in the workspace while a command runs, and they are nobody's change. */
function holdsOnlyPlaceholders(absolute: string): boolean {
  if (!isPlaceholder(absolute)) return false;
  const names = basename(absolute) === KEEPER ? [] : (namesIn(absolute) ?? []);
  return names.every((name) => holdsOnlyPlaceholders(joinAsWritten(absolute, name)));
}

function namesIn(absolute: string): string[] | undefined {
  try {
    accessSync(absolute, constants.X_OK);
    return readdirSync(absolute);
  } catch {
    return undefined;
  }
}

/** It changes with a folder's own files and with the listings of its subfolders, but not with what lies deeper. */
function shallowStamp(absolute: string, { ctimeMs }: Stats): string {
  const names = namesIn(absolute)?.slice(0, MOST_STAMPED_NAMES) ?? [];
  return sha256([ctimeMs, ...names.map((name) => statsOf(joinAsWritten(absolute, name))?.ctimeMs)].join());
}

function isSmall(absolute: string): boolean {
  let { entries, bytes } = HELD.generated;
  const folders = [absolute];
  for (const folder of folders) {
    for (const name of namesIn(folder) ?? []) {
      const stats = statsOf(joinAsWritten(folder, name));
      if (stats?.isDirectory()) folders.push(joinAsWritten(folder, name));
      else bytes -= stats?.size ?? 0;
      if (--entries < 0 || bytes < 0) return false;
    }
  }
  return true;
}
