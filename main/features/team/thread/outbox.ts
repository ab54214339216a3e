import { open } from 'node:fs/promises';
import { MiB } from '../../../../shared/limits';
import { type FromDevice, WIRE_LIMITS } from '../../../../shared/team/wire';
import { prunedMarker } from '../../../storage/chain/anchor';
import { type EventRow, GENESIS, type Head } from '../../../storage/chain/chain';
import { contentColumn } from '../../../storage/chain/large-content';
import { lastSeq } from '../../../storage/chain/records';
import type { Signer } from '../../../storage/chain/signer';
import type { Db } from '../../../storage/database';
import { rowToSend } from './rows';

/** A row that is larger than this goes alone. */
const BATCH_BYTES = MiB;

type Message<Type> = Extract<FromDevice, { type: Type }>;

/** Which records are the team's: those after `from` and, once the device has left, up to `through`. */
export interface Span {
  from: number;
  through?: number;
  /** Set while the policy asks for diffs and output: the record after which it began to. Earlier ones go without. */
  contentAfter?: number;
}

/** Reads this device's chain for its hub. It signs only what is on the disk, so that a power cut never looks like a rollback. */
export class Outbox {
  private durable = 0;

  constructor(
    private readonly db: Db,
    private readonly signer: Signer,
  ) {}

  /** How its chain stands against the hub's head, and after which record to go on. */
  async compare(theirs: Head | undefined, { from, through }: Span) {
    const last = Math.min(lastSeq(this.db), through ?? Infinity);
    const head = { seq: last, link: this.linkAt(last) ?? GENESIS.link };
    const ours = theirs && this.linkAt(theirs.seq);
    await this.makeDurable(last);
    const chain: Message<'chain'> = {
      type: 'chain',
      head: this.signer.signHead('checkpoint', head),
      at_yours: ours,
    };
    return { chain, after: theirs && theirs.link === ours ? Math.max(theirs.seq, from) : from };
  }

  /** Undefined if no record follows. */
  async batchAfter(seq: number, span: Span) {
    const batch = this.db.transaction(() => this.read(seq, span))();
    if (batch) await this.makeDurable(batch.checkpoint.seq);
    return batch;
  }

  private read(wanted: number, span: Span): Message<'records'> | undefined {
    const { through = Number.MAX_SAFE_INTEGER, contentAfter = through } = span;
    const marker = prunedMarker(this.db).get();
    const pruned = marker && marker.seq >= wanted ? marker : undefined;
    const seq = pruned?.seq ?? wanted;
    // If that record has been taken from the store, the hub refuses what follows, and says so to the team.
    const after = { seq, link: this.linkAt(seq) ?? GENESIS.link };
    const select = this.db.prepare<[number, number, number], EventRow>(
      `SELECT seq, link, record, CASE WHEN seq > ? THEN ${contentColumn(this.db)} END AS content FROM events
       WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ${WIRE_LIMITS.batchRecords}`,
    );
    const rows: Message<'records'>['rows'] = [];
    let last: Head | undefined;
    let total = 0;
    for (const stored of select.iterate(contentAfter, seq, through)) {
      const { row, bytes } = rowToSend(stored, this.signer);
      if (last && total + bytes > BATCH_BYTES) break;
      rows.push(row);
      total += bytes;
      last = stored;
    }
    return (
      last && { type: 'records', after, rows, checkpoint: this.signer.signHead('checkpoint', last), pruned }
    );
  }

  private linkAt(seq: number): string | undefined {
    const marker = prunedMarker(this.db).get();
    if (seq === marker?.seq) return marker.link;
    return this.db.prepare<[number], string>('SELECT link FROM events WHERE seq = ?').pluck().get(seq);
  }

  /** Most commits are only in SQLite's log, unsynced. Syncing that file here costs the gate's thread nothing. */
  private async makeDurable(seq: number): Promise<void> {
    if (seq <= this.durable) return;
    const committed = lastSeq(this.db);
    const log = await open(`${this.db.name}-wal`, 'r+');
    await log.sync().finally(() => log.close());
    this.durable = committed;
  }
}
