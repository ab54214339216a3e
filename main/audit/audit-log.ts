import type { AuditEvent, AuditRecord, ControlEvent, TraceEvent } from '../../shared/audit';
import type { Clock } from '../../shared/clock';
import type { TraceDetail } from '../../shared/console/traces';
import type { TraceContent } from '../../shared/trace';
import { maskAll, type Redactor } from '../secrets/redactor';
import { type Db, synced } from '../store/database';
import { sha256 } from '../store/digest';
import { type EventRow, GENESIS, type Head, nextLink } from './chain';
import { detailOf } from './records';

interface Listener {
  appended(head: Head, event: AuditEvent): void;
  failed(error: unknown): void;
}

/** The one writer of the audit chain. */
export class AuditLog {
  private readonly commit: (event: AuditEvent, record: string, content: string | null) => Head;

  constructor(
    private readonly db: Db,
    private readonly clock: Clock,
    private readonly redactor: Redactor,
    private readonly listener?: Listener,
  ) {
    const head = db.prepare<[], Head>('SELECT seq, link FROM events ORDER BY seq DESC LIMIT 1');
    const insert = db.prepare('INSERT INTO events (seq, link, record, content) VALUES (?, ?, ?, ?)');
    const open = db.prepare('REPLACE INTO open_traces VALUES (?, ?)');
    const close = db.prepare('DELETE FROM open_traces WHERE id = ?');

    const append = db.transaction((event: AuditEvent, record: string, content: string | null) => {
      // Read inside the transaction: the CLI appends too.
      const previous = head.get() ?? GENESIS;
      const seq = previous.seq + 1;
      const link = nextLink(previous.link, seq, record);
      insert.run(seq, link, record, content);
      if (event.type === 'trace.ended') close.run(event.trace.id);
      else if ('trace' in event) open.run(event.trace.id, seq);
      return { seq, link };
    });
    this.commit = (...args) => append.immediate(...args);
  }

  /** Call it before making the change that it tells of: no record, no action. */
  record(event: ControlEvent): void {
    this.append(maskAll(event, this.redactor.maskFor()), null, true);
  }

  /** For changes that only take power away, which go ahead even when nothing can be written. */
  recordIfPossible(event: ControlEvent): void {
    try {
      this.record(event);
    } catch {
      // The listener has been told.
    }
  }

  /** The caller has masked it. G5: `trace.started` is synced, since a mutation follows it. */
  recordTrace(event: TraceEvent, content?: TraceContent): void {
    this.append(event, content ? JSON.stringify(content) : null, event.type === 'trace.started');
  }

  /** The traces that have been recorded but have not ended, newest first. */
  openTraces(): TraceDetail[] {
    return this.db
      .prepare<[], EventRow>(
        'SELECT events.* FROM open_traces CROSS JOIN events USING (seq) ORDER BY seq DESC',
      )
      .all()
      .map(detailOf);
  }

  private append(event: AuditEvent, content: string | null, sync: boolean): void {
    const record: AuditRecord = { ...event, at: new Date(this.clock.now()).toISOString() };
    if (content !== null) record.content_digest = sha256(content);
    const commit = () => this.commit(event, JSON.stringify(record), content);
    let head: Head;
    try {
      head = sync ? synced(this.db, commit) : commit();
    } catch (error) {
      this.listener?.failed(error);
      throw error;
    }
    this.listener?.appended(head, event);
  }
}
