import type { Db } from '../database';

/** How many record numbers a block spans. Two of its bitmaps fit on a page of the database. */
export const BLOCK = 16_000;
const BITMAP_BYTES = BLOCK / 8;
const ROW_BITS = 13;
const ROWS = 2 ** ROW_BITS;

export const blockOf = (seq: number) => Math.floor(seq / BLOCK);

/**
 * Tells which records may hold some texts, without reading any of them. The text index goes through every trace that
 * has a common run of characters, so it is slow to find that such runs seldom occur together.
 *
 * For each block of records, a row holds those that have a run of three characters. Runs share rows by their hash, so
 * the sieve lets through all that hold the texts, and a few that do not.
 */
export class Sieve {
  private readonly sql;

  constructor(index: Db) {
    this.sql = {
      row: index.prepare<[number], Buffer>('SELECT places FROM sieve WHERE id = ?').pluck(),
      add: index.prepare('INSERT INTO sieve VALUES (?, ?)'),
      drop: index.prepare('DELETE FROM sieve WHERE id >= ? AND id < ?'),
    };
  }

  /** Makes a block's rows anew. */
  fill(block: number, seqs: number[], textsAt: (seq: number) => string[]): void {
    const bitmaps = new Array<Uint8Array | undefined>(ROWS);
    for (const seq of seqs)
      for (const row of rowsOf(textsAt(seq)))
        mark((bitmaps[row] ??= new Uint8Array(BITMAP_BYTES)), seq % BLOCK);
    this.sql.drop.run(block * ROWS, (block + 1) * ROWS);
    bitmaps.forEach((bitmap, row) => bitmap && this.sql.add.run(block * ROWS + row, pack(bitmap)));
  }

  dropBefore(block: number): void {
    this.sql.drop.run(0, block * ROWS);
  }

  /** The records from `last` down to `first` that may hold all the texts of one of the `choices`. */
  *candidates(choices: string[][], first: number, last: number): Generator<number> {
    const wanted = choices.map((texts) => [...new Set(rowsOf(texts))]);
    for (let block = blockOf(last); block >= blockOf(first); block--) {
      const places = new Set(wanted.flatMap((rows) => this.placesInAll(block, rows)));
      for (const place of Uint16Array.from(places).sort().reverse()) {
        const seq = block * BLOCK + place;
        if (seq >= first && seq <= last) yield seq;
      }
    }
  }

  private placesInAll(block: number, rows: number[]): number[] {
    let common: Uint8Array | undefined = new Uint8Array(BITMAP_BYTES).fill(0xff);
    for (const row of rows) {
      const packed = this.sql.row.get(block * ROWS + row);
      common = packed && intersection(common, unpack(packed));
      if (!common) return [];
    }
    return placesIn(common);
  }
}

function rowsOf(texts: string[]): number[] {
  const rows = [];
  for (const text of texts) {
    for (let at = 2; at < text.length; at++) {
      const run = (text.charCodeAt(at - 2) << 16) + (text.charCodeAt(at - 1) << 8) + text.charCodeAt(at);
      rows.push(Math.imul(run, 0x9e3779b1) >>> (32 - ROW_BITS));
    }
  }
  return rows;
}

function mark(bitmap: Uint8Array, place: number): void {
  bitmap[place >> 3] = (bitmap[place >> 3] ?? 0) | (1 << (place & 7));
}

/** It is made in the first of them. Undefined if it is empty. */
function intersection(one: Uint8Array, other: Uint8Array): Uint8Array | undefined {
  let any = 0;
  for (let at = 0; at < BITMAP_BYTES; at++) any |= one[at] = (one[at] ?? 0) & (other[at] ?? 0);
  return any === 0 ? undefined : one;
}

function placesIn(bitmap: Uint8Array): number[] {
  const places = [];
  for (let at = 0; at < BITMAP_BYTES; at++) {
    for (let bits = bitmap[at] ?? 0, place = at * 8; bits !== 0; bits >>= 1, place++)
      if (bits & 1) places.push(place);
  }
  return places;
}

/** A row is stored as a list of its places where that is shorter than its bitmap. */
function pack(bitmap: Uint8Array): Uint8Array {
  const places = placesIn(bitmap);
  return 2 * places.length < BITMAP_BYTES ? new Uint8Array(Uint16Array.from(places).buffer) : bitmap;
}

function unpack(packed: Buffer): Uint8Array {
  if (packed.length === BITMAP_BYTES) return packed;
  const bitmap = new Uint8Array(BITMAP_BYTES);
  for (const place of new Uint16Array(new Uint8Array(packed).buffer)) mark(bitmap, place);
  return bitmap;
}
