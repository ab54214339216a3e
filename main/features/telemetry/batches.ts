import { MiB } from '../../../shared/limits';
import type { Db } from '../../storage/database';
import type { Sender } from './sender';
import type { Row } from './signals';

const BATCH_ROWS = 500;
const BATCH_BYTES = MiB;

/** With a range, the cursor can move to its end. */
export type Outcome =
  | { kind: 'idle' }
  | { kind: 'failed'; cause: string; waitMs?: number }
  | { kind: 'sent' | 'rejected' | 'partial' | 'pruned'; from: number; through: number };

/** Sends one signal from the store, a batch at a time. */
export class Batches {
  private rows = BATCH_ROWS;

  constructor(
    private readonly db: Db,
    private readonly send: Sender,
    /** A `LIKE` pattern for the types of event that the signal carries. */
    private readonly types: string,
  ) {}

  /** With no cursor, it starts at the oldest record that is kept. */
  async sendAfter(cursor: number | undefined): Promise<Outcome> {
    const batch = this.read(cursor ?? 0);
    const from = batch[0]?.seq;
    const through = batch.at(-1)?.seq;
    if (from === undefined || through === undefined) return { kind: 'idle' };
    if (cursor !== undefined && from > cursor + 1)
      return { kind: 'pruned', from: cursor + 1, through: from - 1 };

    const result = await this.send(batch);
    if (typeof result === 'number') {
      if (result > 0) this.rows = Math.min(BATCH_ROWS, this.rows * 2);
      return { kind: 'sent', from, through };
    }
    if (result.rejected === 'some') return { kind: 'partial', from, through };
    if (result.rejected && batch.length > 1) {
      this.rows = Math.ceil(batch.length / 2);
      return this.sendAfter(cursor);
    }
    if (result.rejected && (await this.acceptsOneAfter(through))) return { kind: 'rejected', from, through };
    return { kind: 'failed', cause: result.cause, waitMs: result.waitMs };
  }

  /** Tells one bad record, which is passed over, from a receiver that rejects everything, which is waited for. */
  private async acceptsOneAfter(seq: number): Promise<boolean> {
    const newest = this.db
      .prepare<[number, string], Row>(
        `SELECT seq, link, record FROM events WHERE seq > ? AND record ->> 'type' LIKE ? ORDER BY seq DESC LIMIT 1`,
      )
      .all(seq, this.types);
    return (await this.send(newest)) === 1;
  }

  private read(after: number): Row[] {
    const select = this.db.prepare<[number, number], Row>(
      'SELECT seq, link, record FROM events WHERE seq > ? ORDER BY seq LIMIT ?',
    );
    const batch: Row[] = [];
    let bytes = 0;
    for (const row of select.iterate(after, this.rows)) {
      bytes += Buffer.byteLength(row.record);
      if (bytes > BATCH_BYTES && batch.length > 0) break;
      batch.push(row);
    }
    return batch;
  }
}
