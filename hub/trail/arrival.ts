import { Counter } from 'prom-client';
import { ReinsError } from '../../shared/errors';
import { MiB } from '../../shared/limits';
import { countersignStatement } from '../../shared/team/wire';
import type { Head } from '../../main/storage/chain/chain';
import type { SignedHead } from '../../main/storage/chain/signer';
import type { Db } from '../database/schema';
import type { Needs } from '../services';
import { type Addition, Additions } from './additions';
import type { Alerts } from './alerts';
import { type Batch, isCheckpointOf, type LinkedRecord, linksOf } from './batch';
import { type ChainReport, placingOf, troublesIn } from './branching';
import { beginChain, currentChains, lockChains, type Sender } from './chains';
import { eraseCopies } from './erasure';
import { takePlaces } from './places';
import { storable } from './readable';

/** While one transaction waits for the database, the next is prepared. The rest of the pool is left to cards and screens. */
const TRANSACTIONS = 2;
/** Preparing a transaction holds the thread, so one is no larger than this, unless a single batch is. */
const SHARED = { records: 1000, characters: 4 * MiB, devices: 100 };

interface Waiting {
  sender: Sender;
  batch: Batch;
  records: LinkedRecord[];
  countersigned: SignedHead;
  resolve: (head: SignedHead) => void;
  reject: (error: unknown) => void;
}

/** Takes the records that devices send. Batches that wait at the same time share a transaction. */
export class Arrival {
  private queue: Waiting[] = [];
  private readonly running = new Set<Promise<void>>();
  private readonly stored: Counter;

  constructor(
    private readonly services: Needs<'db' | 'signer' | 'clock' | 'changes' | 'metrics'>,
    private readonly alerts: Alerts,
  ) {
    this.stored = new Counter({
      name: 'reins_hub_records_stored_total',
      help: 'Records that this process has verified and stored',
      registers: [services.metrics],
    });
  }

  async headOf(device: string): Promise<Head | undefined> {
    const chain = (await currentChains(this.services.db, [device])).get(device);
    return chain && { seq: chain.seq, link: chain.link };
  }

  async checkChain(sender: Sender, report: ChainReport): Promise<void> {
    if (!isCheckpointOf(sender.key, report.head))
      throw new ReinsError('INVALID_PARAMS', 'The device did not sign the head of its chain.');
    const raised = await this.services.db.transaction().execute(async (trx) => {
      await lockChains(trx, [sender.id]);
      const chain = (await currentChains(trx, [sender.id])).get(sender.id);
      let isNew = false;
      for (const trouble of await troublesIn(trx, chain, report))
        if (await this.alerts.raise(trx, sender, trouble)) isNew = true;
      return isNew;
    });
    if (raised) this.alerts.changed();
  }

  /** Gives the countersigned head of the batch, once all of it is committed. */
  async store(sender: Sender, batch: Batch): Promise<SignedHead> {
    const records = linksOf(sender.key, batch);
    const { seq, link } = batch.checkpoint;
    const signature = this.services.signer.sign(countersignStatement(sender.id, { seq, link }));
    return new Promise((resolve, reject) => {
      this.queue.push({ sender, batch, records, countersigned: { seq, link, signature }, resolve, reject });
      this.pump();
    });
  }

  async close(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private pump(): void {
    if (this.running.size >= TRANSACTIONS || this.queue.length === 0) return;
    const run = this.settle(this.nextGroup()).finally(() => {
      this.running.delete(run);
      this.pump();
    });
    this.running.add(run);
    this.pump();
  }

  private nextGroup(): Waiting[] {
    const group = new Map<string, Waiting>();
    let [records, characters] = [0, 0];
    this.queue = this.queue.filter((waiting) => {
      const isFull =
        records >= SHARED.records || characters >= SHARED.characters || group.size >= SHARED.devices;
      if (isFull || group.has(waiting.sender.id)) return true;
      group.set(waiting.sender.id, waiting);
      records += waiting.records.length;
      for (const { record, content = '' } of waiting.records) characters += record.length + content.length;
      return false;
    });
    return [...group.values()];
  }

  private async settle(group: Waiting[]): Promise<void> {
    const { db, changes } = this.services;
    try {
      const { raised, records } = await db.transaction().execute((trx) => this.write(trx, group));
      for (const { resolve, countersigned } of group) resolve(countersigned);
      this.stored.inc(records);
      if (raised) this.alerts.changed();
      changes.announce('traces');
    } catch (error) {
      // Each is tried alone, so that what is wrong with one device's batch costs the others nothing.
      const isOneAtFault = !(error instanceof ReinsError && error.code === 'STORE_UNAVAILABLE');
      if (group.length > 1 && isOneAtFault) for (const waiting of group) await this.settle([waiting]);
      else for (const { reject } of group) reject(error);
    }
  }

  private async write(trx: Db, group: Waiting[]): Promise<{ raised: boolean; records: number }> {
    const { signer, clock } = this.services;
    const devices = group.map(({ sender }) => sender.id);
    await lockChains(trx, devices);
    const chains = await currentChains(trx, devices);
    const additions: Addition[] = [];
    let raised = false;
    for (const { sender, batch, records, countersigned } of group) {
      const current = chains.get(sender.id);
      const { fresh, branch } = await placingOf(trx, sender.id, current, batch.after, records);
      if (branch?.trouble && (await this.alerts.raise(trx, sender, branch.trouble))) raised = true;
      const chain = branch ? await beginChain(trx, signer, sender, branch.after, branch.cause) : current;
      if (!chain || fresh.length === 0) continue;
      additions.push({
        chain: { ...chain, name: storable(sender.name), person: sender.owner },
        records: fresh,
        signature: batch.checkpoint.signature,
        countersignature: countersigned.signature,
        repositories: batch.repositories,
      });
    }

    const records = additions.reduce((sum, addition) => sum + addition.records.length, 0);
    if (records === 0) return { raised, records };
    const now = clock.now();
    const rows = new Additions(additions, await takePlaces(trx, records, now), now);
    await rows.insert(trx);
    for (const [device, events] of rows.erasures) await eraseCopies(trx, device, events, signer);
    return { raised, records };
  }
}
