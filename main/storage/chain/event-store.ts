import { statSync } from 'node:fs';
import type { AuditEvent, AuditRecord } from '../../../shared/audit';
import type { TraceDetail } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import type { Trace } from '../../../shared/trace';
import type { Aside } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { type Db, synced } from '../database';
import type { State } from '../state';
import { type EventRow, GENESIS, type Head, nextLink } from './chain';
import { withoutContent } from './intent-content';
import {
  claimPieces,
  contentColumn,
  dropUnclaimedPieces,
  isKeyOfPieces,
  JSON_IN_PIECES,
  writePieces,
} from './large-content';
import { detailOf, type StoredContent } from './records';

/** An event as it is stored, fixed at the moment when it happened. */
export interface NewEvent {
  type: AuditEvent['type'];
  /** The id of the trace that it tells of. */
  trace?: string;
  record: string;
  content: string | null;
}

/** An event's content as its row holds it: JSON, or the key of its pieces. */
export interface EncodedContent {
  column: string;
  digest: string;
}

export interface OpenTraceRecord extends TraceDetail {
  /** The action may have begun. */
  started: boolean;
}

/** The audit chain's table, for writing. */
export class EventStore {
  private readonly sql;
  private readonly transaction;
  private readonly files: { path: string; inode: bigint | undefined }[];

  constructor(
    private readonly db: Db,
    private readonly state: State,
  ) {
    this.sql = {
      head: db.prepare<[], Head>('SELECT seq, link FROM events ORDER BY seq DESC LIMIT 1'),
      insert: db.prepare('INSERT INTO events (seq, link, record, content) VALUES (?, ?, ?, ?)'),
      open: db.prepare(
        'INSERT INTO open_traces VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET seq = excluded.seq, started = started OR excluded.started',
      ),
      close: db.prepare('DELETE FROM open_traces WHERE id = ?'),
    };
    this.transaction = db.transaction((work: () => Head) => {
      this.assertInPlace();
      return work();
    });
    this.files = db.memory ? [] : [db.name, `${db.name}-wal`].map((path) => ({ path, inode: inodeOf(path) }));
  }

  /** What an intent writes or sends goes with the content, so that a record can be exported, or kept, without it. */
  encode(event: AuditEvent, at: number, given?: StoredContent | EncodedContent): NewEvent {
    const record: AuditRecord = { ...event, at: new Date(at).toISOString() };
    let kept = given;
    if ('trace' in record) {
      const { trace } = record;
      record.trace = withoutContent(trace);
      if (record.trace !== trace) kept = { intent: trace.intent, ...given };
    }
    const content = kept && ('column' in kept ? kept : encoded(kept));
    if (content) record.content_digest = content.digest;
    const trace = 'trace' in event ? event.trace.id : undefined;
    return { type: event.type, trace, record: JSON.stringify(record), content: content?.column ?? null };
  }

  /** Makes large content ready for `encode`, for one event of this trace. */
  async encodeAside(trace: Trace, given: StoredContent, aside: Aside): Promise<EncodedContent> {
    const kept = withoutContent(trace) === trace ? given : { intent: trace.intent, ...given };
    const { pieces, digest } = await aside.run(JSON_IN_PIECES, [kept]);
    return { digest, column: pieces.length > 1 ? await writePieces(this.db, pieces) : pieces.join('') };
  }

  /** One transaction. With `sync`, it has reached the disk when this returns. */
  commit({ sync }: { sync: boolean }, work: () => Head): Head {
    const run = () => this.transaction.immediate(work);
    return this.state.revertingOnFailure(() => (sync ? synced(this.db, run) : run()));
  }

  /** Only inside `commit`, since the command line appends too. */
  head(): Head {
    return this.sql.head.get() ?? GENESIS;
  }

  append(previous: Head, { type, trace, record, content }: NewEvent): Head {
    const seq = previous.seq + 1;
    const link = nextLink(previous.link, seq, record);
    this.sql.insert.run(seq, link, record, content);
    if (isKeyOfPieces(content)) claimPieces(this.db, content);
    if (type === 'trace.ended') this.sql.close.run(trace);
    else if (trace) this.sql.open.run(trace, seq, Number(type === 'trace.started'));
    return { seq, link };
  }

  /** Only while no trace is under way. */
  dropUnclaimedContent(): void {
    dropUnclaimedPieces(this.db);
  }

  /** Oldest first. */
  openTraces(): OpenTraceRecord[] {
    return this.db
      .prepare<[], EventRow & { started: number }>(
        `SELECT seq, link, record, ${contentColumn(this.db)} AS content, started
         FROM open_traces CROSS JOIN events USING (seq) ORDER BY seq`,
      )
      .all()
      .map((row) => ({ ...detailOf(row), started: row.started === 1 }));
  }

  /** G5: SQLite goes on writing to a file that has been deleted, and nobody could ever read that record. */
  private assertInPlace(): void {
    const lost = this.files.find(({ path, inode }) => inodeOf(path) !== inode);
    if (!lost) return;
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      `${lost.path} was deleted, moved or replaced while Reins ran. Put it back, or restart Reins.`,
    );
  }
}

function encoded(content: StoredContent): EncodedContent {
  const column = JSON.stringify(content);
  return { column, digest: sha256(column) };
}

const inodeOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
