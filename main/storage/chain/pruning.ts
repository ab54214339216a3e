import { setTimeout } from 'node:timers/promises';
import { type Db, openPrivate, storeFile } from '../database';
import { State } from '../state';
import type { Head } from './chain';
import { parseRecord } from './records';
import { brokenChain, type Trust, verifyStore } from './verify-store';

export interface Cut extends Head {
  /** When the last record to go was written. */
  at: string;
}

const ROWS_PER_DELETE = 500;

/** The records after this one have yet to reach the team's hub, so retention keeps them. */
export const unsentMarker = (db: Db) => new State(db).cell<number>('unsent-after');

export function storeBytes(db: Db): number {
  const [pages = 0, free = 0, size = 0] = ['page_count', 'freelist_count', 'page_size'].map((name) =>
    Number(db.pragma(name, { simple: true })),
  );
  return (pages - free) * size;
}

/** The last record that retention no longer keeps. Those are verified first: pruning must not bury a break. */
export function findCut(db: Db, trust: Trust, keep: { since: string; bytes: number }): Cut | undefined {
  const oldestOpen =
    db.prepare<[], number | null>('SELECT min(seq) FROM open_traces').pluck().get() ?? Infinity;
  const limit = Math.min(oldestOpen, trust.anchor?.seq ?? 0, (unsentMarker(db).get() ?? Infinity) + 1);
  let excess = storeBytes(db) - keep.bytes;
  let cut: Cut | undefined;
  const { fault } = verifyStore(db, trust, ({ seq, link, record, content }) => {
    const { at } = parseRecord(record);
    if (seq >= limit || (at >= keep.since && excess <= 0)) return false;
    excess -= Buffer.byteLength(record) + Buffer.byteLength(content ?? '') + link.length;
    cut = { seq, link, at };
    return true;
  });
  if (fault) throw brokenChain('Nothing was pruned, because the chain does not verify.', fault);
  return cut;
}

/** In small steps, since the gate waits for each. The signed marker is already in place. */
export async function deleteThrough(folder: string, seq: number): Promise<void> {
  const db = openPrivate(storeFile(folder));
  try {
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON');
    const remove = db.prepare(
      `DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE seq <= ? LIMIT ${ROWS_PER_DELETE})`,
    );
    while (remove.run(seq).changes > 0) {
      db.exec('PRAGMA incremental_vacuum(500)');
      await setTimeout(5);
    }
  } finally {
    db.close();
  }
}
