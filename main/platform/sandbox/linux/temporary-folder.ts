import { constants, copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '../../../../shared/limits';
import { entriesIn, statsOf } from '../../file-probes';
import { below, followLinks, namesOf } from '../../paths';

export const TMP = '/tmp';
const LARGEST_COPIED = 64 * MiB;

/** The entry of the machine's `/tmp` that a path is in. */
export function entryOfTmp(path: string): string | undefined {
  const [name] = namesOf(below(TMP, path) ?? '');
  return name && join(TMP, name);
}

/**
 * A session's own `/tmp`. The entries of the machine's that its commands need, such as the one that holds their
 * workspace, are lent to it read-only.
 */
export class TemporaryFolder {
  /** An entry stays lent, since its mount point stays in the folder. */
  private readonly lent = new Set<string>();
  /** When each file that was copied in had last changed. */
  private readonly copied = new Map<string, number>();

  constructor(readonly folder: string) {}

  /**
   * Gives every entry that is lent. What the session has made itself comes first, and a link is never lent. A file
   * that is only `wanted` is copied instead, since the command may mean to write a file of that name.
   */
  lend(needed: string[], wanted: string[]): string[] {
    const entriesOf = (paths: string[]) => paths.flatMap((path) => entryOfTmp(followLinks(path)) ?? []);
    const lendOne = (entry: string) => statsOf(entry) && !statsOf(this.ownOf(entry)) && this.lent.add(entry);
    entriesOf(needed).forEach(lendOne);
    for (const entry of entriesOf(wanted)) if (this.lent.has(entry) || !this.copy(entry)) lendOne(entry);
    return [...this.lent].filter((entry) => {
      const kinds = [statsOf(entry), statsOf(this.ownOf(entry)) ?? statsOf(entry)];
      return kinds.every((stats) => stats?.isDirectory()) || kinds.every((stats) => stats?.isFile());
    });
  }

  /** The places in it that can hold no socket of the machine's, as a command names them. */
  ownPlaces(): string[] {
    if (this.lent.size === 0) return [TMP];
    return entriesIn(this.folder)
      .filter((entry) => entry.isDirectory() || entry.isSocket())
      .map(({ name }) => join(TMP, name))
      .filter((entry) => !this.lent.has(entry));
  }

  /** Gives false if it is not a file to copy. It is copied again once the machine's has changed. */
  private copy(entry: string): boolean {
    const [stats, own] = [statsOf(entry), this.ownOf(entry)];
    if (!stats?.isFile() || stats.size > LARGEST_COPIED) return false;
    if (this.copied.has(entry) ? this.copied.get(entry) === stats.ctimeMs : statsOf(own)) return true;
    try {
      rmSync(own, { force: true });
      copyFileSync(entry, own, constants.COPYFILE_EXCL);
      this.copied.set(entry, stats.ctimeMs);
    } catch {
      // It is another user's, so the command could not have read it either.
    }
    return true;
  }

  private ownOf(entry: string): string {
    return join(this.folder, entry.slice(TMP.length));
  }
}
