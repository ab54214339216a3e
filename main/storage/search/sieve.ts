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
 * For each block of records, a row holds those that have one run of two or three characters. Runs share rows by their
 * hash, so the sieve lets through all that hold the texts, and a few that do not. Until a block is complete, the
 * texts of its records are kept as they are.
 */
export class Sieve {
  private readonly sql;

  constructor(private readonly index: Db) {
    this.sql = {
      row: index.prepare<[number], Buffer>('SELECT places FROM sieve WHERE id = ?').pluck(),
      addRow: index.prepare('INSERT INTO sieve VALUES (?, ?)'),
      dropRows: index.prepare('DELETE FROM sieve WHERE id >= ? AND id < ?'),
      firstLoose: index.prepare<[], number | null>('SELECT min(seq) FROM loose').pluck(),
      loose: index.prepare<[number], [number, string]>('SELECT * FROM loose WHERE seq < ?').raw(),
      addLoose: index.prepare('INSERT INTO loose VALUES (?, ?)'),
      dropLoose: index.prepare('DELETE FROM loose WHERE seq >= ? AND seq < ?'),
    };
  }

  /** No text has a line break. */
  add(seq: number, texts: string[]): void {
    this.sql.addLoose.run(seq, texts.join('\n'));
  }

  /** Turns the blocks before `open` into rows. Nothing more may be added to them. */
  sealBefore(open: number): void {
    for (
      let first = this.sql.firstLoose.get();
      first && blockOf(first) < open;
      first = this.sql.firstLoose.get()
    )
      this.seal(blockOf(first));
  }

  /** Forgets the blocks from `first` up to and with `last`. */
  drop(first: number, last: number): void {
    this.sql.dropRows.run(first * ROWS, (last + 1) * ROWS);
    this.sql.dropLoose.run(first * BLOCK, (last + 1) * BLOCK);
  }

  /** The records from `last` down to `first` that may hold all the texts of one of the `choices`. */
  *candidates(choices: string[][], first: number, last: number): Generator<number> {
    const holds = choices.map((texts) => texts.map(() => 'instr(texts, ?)').join(' AND ')).join(' OR ');
    const loose = this.index
      .prepare<unknown[], number>(
        `SELECT seq FROM loose WHERE seq BETWEEN ? AND ? AND (${holds}) ORDER BY seq DESC`,
      )
      .pluck()
      .all(first, last, ...choices.flat());
    yield* loose;
    // Another process may seal their block meanwhile.
    const through = (loose.at(-1) ?? last + 1) - 1;
    const wanted = choices.map((texts) => [
      ...new Set(texts.flatMap((text) => rowsOf(text, Math.min(3, text.length)))),
    ]);
    for (let block = blockOf(through); block >= blockOf(first); block--) {
      const places = new Set(wanted.flatMap((rows) => this.placesInAll(block, rows)));
      for (const place of Uint16Array.from(places).sort().reverse()) {
        const seq = block * BLOCK + place;
        if (seq >= first && seq <= through) yield seq;
      }
    }
  }

  private seal(block: number): void {
    const bitmaps = new Array<Uint8Array | undefined>(ROWS);
    for (const [seq, texts] of this.sql.loose.iterate((block + 1) * BLOCK)) {
      for (const text of texts.split('\n')) {
        for (const row of rowsOf(text, 2).concat(rowsOf(text, 3)))
          mark((bitmaps[row] ??= new Uint8Array(BITMAP_BYTES)), seq % BLOCK);
      }
    }
    this.drop(block, block);
    bitmaps.forEach((bitmap, row) => bitmap && this.sql.addRow.run(block * ROWS + row, pack(bitmap)));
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

/** The rows of a text's runs of this length. */
function rowsOf(text: string, length: number): number[] {
  const rows = [];
  for (let end = length; end <= text.length; end++) {
    let hash = 0;
    for (let at = end - length; at < end; at++) hash = (hash << 8) + text.charCodeAt(at);
    rows.push(Math.imul(hash, 0x9e3779b1) >>> (32 - ROW_BITS));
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
