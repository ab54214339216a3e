import type { Stats } from 'node:fs';
import type { Db } from '../../../storage/database';
import { contentOf, type Entry } from './entry';

export type Stamp = Pick<Stats, 'ctimeMs' | 'mtimeMs' | 'ino' | 'size'>;

/** An entry, with the `lstat` under which it was read. While that stays the same, it is not read again. */
export interface Known extends Stamp {
  entry: Entry;
  /** Of a file: its place in its tree's list of files. It is not stored. */
  place?: number;
  /** Of a folder: all that it held is known, so whatever else turns up in it is new. */
  listed?: boolean;
}

export type Listing = Map<string, Known>;

const bytesOf = (known: Known | undefined) => (known?.entry.kind === 'file' ? known.entry.size : 0);

/** One tree's stored entries. A folder's are read when it is first asked for, so that one edit never loads them all. */
export class KnownEntries {
  private readonly listings = new Map<string, Listing>();
  private readonly id: number;
  private counted?: { entries: number; bytes: number };
  private readonly sql;

  constructor(db: Db, name: string) {
    db.prepare('INSERT OR IGNORE INTO trees (name, used_at) VALUES (?, 0)').run(name);
    this.id = Number(db.prepare('SELECT id FROM trees WHERE name = ?').pluck().get(name));
    this.sql = {
      listing: db
        .prepare<[number, string], [string, string]>(
          'SELECT name, record FROM known WHERE tree = ? AND folder = ?',
        )
        .raw(),
      put: db.prepare('REPLACE INTO known VALUES (?, ?, ?, ?, ?, ?)'),
      remove: db.prepare('DELETE FROM known WHERE tree = ? AND folder = ? AND name = ?'),
      totals: db.prepare<[number], { entries: number; bytes: number }>(
        'SELECT count(*) AS entries, total(bytes) AS bytes FROM known WHERE tree = ?',
      ),
      touch: db.prepare('UPDATE trees SET used_at = ? WHERE id = ?'),
    };
  }

  get totals(): { entries: number; bytes: number } {
    return (this.counted ??= this.sql.totals.get(this.id) ?? { entries: 0, bytes: 0 });
  }

  touch(now: number): void {
    this.sql.touch.run(now, this.id);
  }

  in(folder: string): Listing {
    let listing = this.listings.get(folder);
    if (!listing) {
      const rows = this.sql.listing.all(this.id, folder);
      listing = new Map(rows.map(([name, record]) => [name, JSON.parse(record) as Known]));
      this.listings.set(folder, listing);
    }
    return listing;
  }

  set(folder: string, name: string, known: Known | undefined): void {
    const listing = this.in(folder);
    if (this.counted) {
      this.counted.entries += Number(known !== undefined) - Number(listing.has(name));
      this.counted.bytes += bytesOf(known) - bytesOf(listing.get(name));
    }
    if (known) {
      listing.set(name, known);
      this.sql.put.run(
        this.id,
        folder,
        name,
        JSON.stringify(known),
        contentOf(known.entry) ?? null,
        bytesOf(known),
      );
    } else {
      listing.delete(name);
      this.sql.remove.run(this.id, folder, name);
    }
  }

  /** For a folder that has gone. */
  release(folder: string): void {
    this.listings.delete(folder);
  }
}
