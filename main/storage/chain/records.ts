import type { AuditRecord, TraceEvent } from '../../../shared/audit';
import type { TraceDetail } from '../../../shared/console/traces';
import { jsonIn } from '../../../shared/json';
import { MiB } from '../../../shared/limits';
import type { Trace, TraceContent } from '../../../shared/trace';
import type { Db } from '../database';
import type { EventRow } from './chain';
import { contentColumn } from './large-content';

// Stored JSON is Reins' own, and `audit verify` is what proves it unchanged, so its types are trusted here.

export function parseRecord(record: string): AuditRecord {
  return JSON.parse(record) as AuditRecord;
}

/** Undefined for a record that has been damaged, so that it does not hide all the others. Verifying names it. */
export function recordIn(record: string): AuditRecord | undefined {
  const value = jsonIn(record);
  return value instanceof Object ? (value as AuditRecord) : undefined;
}

/** Where a record has digests in its intent, the content begins with the whole of it. */
export type StoredContent = { intent?: string } & TraceContent;

export function detailOf({ record, content }: Pick<EventRow, 'record' | 'content'>): TraceDetail {
  const { trace } = JSON.parse(record) as TraceEvent;
  const { intent = trace.intent, ...rest } = (jsonIn(content ?? '') ?? {}) as StoredContent;
  return { trace: { ...trace, intent }, content: rest };
}

/** Longer than any intent, in which a large value is a digest. */
const INTENT_CHARACTERS = 64_000;

/** Reads traces for a list. Content can be megabytes, so only the intent at its start is taken from it. */
export class ListedTraces {
  private readonly select;

  constructor(db: Db) {
    this.select = db.prepare<[number], { record: string; start: string | null }>(
      `SELECT record, iif(instr(record, 'sha256-'), substr(${contentColumn(db, 'start')}, 1, ${INTENT_CHARACTERS}), NULL) AS start
       FROM events WHERE seq = ?`,
    );
  }

  at(seq: number): Trace | undefined {
    const { record = '', start } = this.select.get(seq) ?? {};
    const event = recordIn(record);
    if (!event || !('trace' in event)) return undefined;
    const intent = jsonIn(/^\{"intent":("(?:[^"\\]|\\.)*")/.exec(start ?? '')?.[1] ?? '');
    return typeof intent === 'string' ? { ...event.trace, intent } : event.trace;
  }
}

const BATCH_ROWS = 2000;
const BATCH_CHARACTERS = 8 * MiB;

/** Reads in short batches. One long read would stop SQLite from recycling its log while the gate writes. */
export function* rowsAfter(db: Db, seq: number, { content = true } = {}): Generator<EventRow> {
  const select = db.prepare<[number], EventRow>(
    `SELECT seq, link, record, ${content ? contentColumn(db) : 'NULL'} AS content FROM events WHERE seq > ? ORDER BY seq LIMIT ${BATCH_ROWS}`,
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
