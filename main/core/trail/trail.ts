import { EventEmitter } from 'node:events';
import type { AuditEvent, AuditRecord, ControlEvent, TraceEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import type { TraceDetail } from '../../../shared/console/traces';
import type { TraceContent } from '../../../shared/trace';
import { maskAll, type Redactor } from '../secrets/redactor';
import { type Db, synced } from '../../storage/database';
import { sha256 } from '../../base/digest';
import { GENESIS, type Head, nextLink } from '../../storage/chain/chain';
import { openTracesIn } from '../../storage/chain/records';
import type { SignedHead } from '../../storage/chain/signer';

/** The one writer of the audit chain. */
export class Trail {
  readonly events = new EventEmitter<{ appended: [Head, AuditEvent]; failed: [error: unknown] }>();
  private readonly head: () => Head;
  private readonly commit: (event: AuditEvent, record: string, content: string | null) => Head;

  constructor(
    private readonly db: Db,
    private readonly clock: Clock,
    private readonly redactor: Redactor,
  ) {
    const head = db.prepare<[], Head>('SELECT seq, link FROM events ORDER BY seq DESC LIMIT 1');
    this.head = () => head.get() ?? GENESIS;
    const insert = db.prepare('INSERT INTO events (seq, link, record, content) VALUES (?, ?, ?, ?)');
    const open = db.prepare('REPLACE INTO open_traces VALUES (?, ?)');
    const close = db.prepare('DELETE FROM open_traces WHERE id = ?');

    const append = db.transaction((event: AuditEvent, record: string, content: string | null) => {
      // Read inside the transaction: the CLI appends too.
      const previous = this.head();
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
      // `failed` has been emitted.
    }
  }

  /** Signs the head that it follows, in the one transaction. */
  recordCheckpoint(sign: (head: Head) => SignedHead): Head {
    const event = () =>
      ({ type: 'audit.checkpoint', summary: 'A checkpoint was signed.', after: sign(this.head()) }) as const;
    return synced(this.db, () => this.db.transaction(() => this.append(event(), null, false)).immediate());
  }

  /** The caller has masked it. G5: `trace.started` is synced, since a mutation follows it. */
  recordTrace(event: TraceEvent, content?: TraceContent): void {
    this.append(event, content ? JSON.stringify(content) : null, event.type === 'trace.started');
  }

  /** The traces that have been recorded but have not ended, newest first. */
  openTraces(): TraceDetail[] {
    return openTracesIn(this.db);
  }

  private append(event: AuditEvent, content: string | null, sync: boolean): Head {
    const record: AuditRecord = { ...event, at: new Date(this.clock.now()).toISOString() };
    if (content !== null) record.content_digest = sha256(content);
    const commit = () => this.commit(event, JSON.stringify(record), content);
    let head: Head;
    try {
      head = sync ? synced(this.db, commit) : commit();
    } catch (error) {
      this.events.emit('failed', error);
      throw error;
    }
    this.events.emit('appended', head, event);
    return head;
  }
}
