import { join } from 'node:path';
import type { TraceDetail, TracePage } from '../../shared/console/traces';
import { type Db, openPrivate, storeFile } from '../store/database';
import type { EventRow } from './chain';
import { detailOf, parseRecord, traceOf } from './records';

const BATCH = 5000;

/** Finds ended traces. It is derived from the chain, off the gate's path, in a file that can be deleted. */
export class TraceIndex {
  private readonly db: Db;

  constructor(folder: string) {
    this.db = openPrivate(join(folder, 'index.db'));
    this.db.exec(`
      PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS traces (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)`);
    this.db.prepare('ATTACH ? AS store').run(storeFile(folder));
  }

  catchUp(): void {
    const unread = this.db.prepare<[number], EventRow>(
      `SELECT seq, record FROM events WHERE seq > ? LIMIT ${BATCH}`,
    );
    const insert = this.db.prepare('INSERT OR IGNORE INTO traces VALUES (?, ?)');
    let cursor = this.db.prepare<[], number | null>('SELECT max(seq) FROM traces').pluck().get() ?? 0;
    for (let rows = unread.all(cursor); rows.length > 0; rows = unread.all(cursor)) {
      this.db.transaction(() => {
        for (const { seq, record } of rows) {
          const event = parseRecord(record);
          if (event.type === 'trace.ended') insert.run(seq, event.trace.id);
          cursor = seq;
        }
      })();
    }
  }

  page(limit: number, before = Number.MAX_SAFE_INTEGER): TracePage {
    this.catchUp();
    const rows = this.db
      .prepare<[number, number], EventRow>(
        'SELECT seq, record FROM traces JOIN events USING (seq) WHERE seq < ? ORDER BY seq DESC LIMIT ?',
      )
      .all(before, limit);
    return { traces: rows.map(({ record }) => traceOf(record)), next: rows[limit - 1]?.seq };
  }

  find(id: string): TraceDetail | undefined {
    this.catchUp();
    const row = this.db
      .prepare<[string], EventRow>('SELECT * FROM traces JOIN events USING (seq) WHERE id = ?')
      .get(id);
    return row && detailOf(row);
  }
}
