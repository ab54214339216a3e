import type { AuditRecord, TraceEvent } from '../../shared/audit';
import type { TraceDetail } from '../../shared/console/traces';
import type { Trace, TraceContent } from '../../shared/trace';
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
