import type { AuditRecord, TraceEvent } from '../../../shared/audit';
import type { TraceDetail } from '../../../shared/console/traces';
import { MiB } from '../../../shared/limits';
import type { Trace, TraceContent } from '../../../shared/trace';
import type { Db } from '../database';
import type { EventRow } from './chain';

// Stored JSON is Reins' own, and `audit verify` is what proves it unchanged, so its types are trusted here.

export function parseRecord(record: string): AuditRecord {
  return JSON.parse(record) as AuditRecord;
}

export function traceOf(record: string): Trace {
  return (JSON.parse(record) as TraceEvent).trace;
}

export function detailOf({ record, content }: Pick<EventRow, 'record' | 'content'>): TraceDetail {
  return { trace: traceOf(record), content: content === null ? {} : (JSON.parse(content) as TraceContent) };
}

const BATCH_ROWS = 2000;
const BATCH_CHARACTERS = 8 * MiB;

/** Reads in short batches. One long read would stop SQLite from recycling its log while the gate writes. */
export function* rowsAfter(db: Db, seq: number, { content = true } = {}): Generator<EventRow> {
  const select = db.prepare<[number], EventRow>(
    `SELECT seq, link, record, ${content ? '' : 'NULL AS '}content FROM events WHERE seq > ? ORDER BY seq LIMIT ${BATCH_ROWS}`,
  );
  for (let from = seq; ;) {
    const batch: EventRow[] = [];
    let size = 0;
    for (const row of select.iterate(from)) {
      batch.push(row);
      from = row.seq;
      if ((size += row.record.length + (row.content?.length ?? 0)) > BATCH_CHARACTERS) break;
    }
    if (batch.length === 0) return;
    yield* batch;
  }
}

export function lastSeq(db: Db): number {
  return db.prepare<[], number | null>('SELECT max(seq) FROM events').pluck().get() ?? 0;
}

export function openTracesIn(db: Db): TraceDetail[] {
  return db
    .prepare<[], EventRow>('SELECT events.* FROM open_traces CROSS JOIN events USING (seq) ORDER BY seq DESC')
    .all()
    .map(detailOf);
}
