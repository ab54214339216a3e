import { sql } from 'kysely';
import { z } from 'zod';
import { randomId } from '../../main/base/digest';
import { DAY, HOUR, MINUTE, SECOND } from '../../shared/limits';
import type { Db } from '../database/schema';
import type { Needs } from '../services';
import { messageOf, type Notice } from './notice';
import { PATIENCE_MS, type Sender } from './sender';
import type { Webhook } from './tables';

const ADDED = { name: 'notices', payload: z.null() };
const RETRIES_MS = [5 * SECOND, 30 * SECOND, 5 * MINUTE];
const LATER_RETRIES_MS = HOUR;
/** A process that dies while it sends leaves the notice to another after this long. */
const CLAIM_MS = 3 * PATIENCE_MS;
const MOST_WAITING = 1000;

/** In a query of `webhooks`: how many notices each has waiting. */
export const WAITING = sql<number>`(select count(*) from outbox where webhook = webhooks.id)`;

/** Notices are stored with what they tell of, and any process delivers them, each at least once. */
export class Outbox {
  /** By webhook. Each is served by itself, so that one that hangs holds up no other. */
  private readonly deliveries = new Map<string, Promise<void>>();
  private readonly stopListening: (() => void)[];
  private cancelTimer?: () => void;
  private looking = Promise.resolve();
  private closed = false;

  constructor(
    private readonly needs: Needs<'db' | 'news' | 'clock' | 'log' | 'origin'>,
    private readonly sender: Sender,
  ) {
    const wake = () => this.wake();
    this.stopListening = [needs.news.on(ADDED, wake), needs.news.onGap(wake)];
    wake();
  }

  async add(notice: Notice, within: Db): Promise<void> {
    const { clock, origin, news } = this.needs;
    const webhooks = await within
      .selectFrom('webhooks')
      .selectAll()
      .where(WAITING, '<', MOST_WAITING)
      // A webhook that is removed meanwhile must not fail the transaction that this notice rides in.
      .forKeyShare()
      .execute();
    const now = clock.now();
    const row = {
      ...messageOf(notice, origin, now),
      tries: 0,
      due_at: now,
      expires_at: now + Math.min(Math.max(notice.lifetimeMs ?? DAY, 0), DAY),
    };
    const rows = webhooks
      .filter((webhook) => wants(webhook, notice))
      .map((webhook) => ({ ...row, id: randomId(), webhook: webhook.id }));
    if (rows.length === 0) return;
    await within.insertInto('outbox').values(rows).execute();
    await news.tell(ADDED, null, within);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const stop of this.stopListening) stop();
    await this.looking;
    this.cancelTimer?.();
    await this.sender.close();
    await Promise.all(this.deliveries.values());
  }

  private wake(): void {
    this.looking = this.looking.then(async () => {
      if (this.closed) return;
      // The database is away, and the hub says so elsewhere.
      this.wakeAt(await this.startWhatIsDue().catch(() => this.needs.clock.now() + CLAIM_MS));
    });
  }

  private wakeAt(time: number): void {
    const { clock } = this.needs;
    this.cancelTimer?.();
    if (time < Infinity && !this.closed)
      this.cancelTimer = clock.after(time - clock.now(), () => this.wake());
  }

  /** Gives when the next notice is due. */
  private async startWhatIsDue(): Promise<number> {
    const { db, clock, log } = this.needs;
    const rows = await db
      .selectFrom('outbox')
      .select(({ fn }) => ['webhook', fn.min('due_at').as('due')])
      .groupBy('webhook')
      .execute();
    let next = Infinity;
    for (const { webhook, due } of rows.filter(({ webhook }) => !this.deliveries.has(webhook))) {
      if (due > clock.now()) {
        next = Math.min(next, due);
        continue;
      }
      const delivery = this.deliverNext(webhook)
        .finally(() => this.deliveries.delete(webhook))
        .then(
          () => this.wake(),
          (error: unknown) => {
            log.explain(error, 'delivering a notice');
            this.wakeAt(clock.now() + CLAIM_MS);
          },
        );
      this.deliveries.set(webhook, delivery);
    }
    return next;
  }

  private async deliverNext(webhookId: string): Promise<void> {
    const { db, clock } = this.needs;
    const now = clock.now();
    const oldest = db
      .selectFrom('outbox')
      .select('id')
      .where('webhook', '=', webhookId)
      .where('due_at', '<=', now)
      .orderBy('due_at')
      .limit(1)
      .forUpdate()
      .skipLocked();
    const notice = await db
      .updateTable('outbox')
      .set({ due_at: now + CLAIM_MS })
      .where('id', '=', oldest)
      .returningAll()
      .executeTakeFirst();
    const webhook = await db
      .selectFrom('webhooks')
      .selectAll()
      .where('id', '=', webhookId)
      .executeTakeFirst();
    if (!notice || !webhook) return;

    const { id, tries, expires_at } = notice;
    if (expires_at > now && (await this.sender.send(webhook, notice))) {
      const due_at = clock.now() + (RETRIES_MS[tries] ?? LATER_RETRIES_MS);
      await db
        .updateTable('outbox')
        .set({ due_at, tries: tries + 1 })
        .where('id', '=', id)
        .execute();
    } else {
      await db.deleteFrom('outbox').where('id', '=', id).execute();
    }
  }
}

function wants({ subjects, only_group }: Webhook, { type, needed }: Notice): boolean {
  const isForGroup = !only_group || !needed || needed.some(({ group = only_group }) => group === only_group);
  return isForGroup && subjects.some((subject) => type.startsWith(`${subject}.`));
}
