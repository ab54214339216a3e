import { type RawBuilder, sql } from 'kysely';
import { randomId } from '../../main/base/digest';
import { MINUTE, SECOND } from '../../shared/limits';
import type { Db } from '../database/schema';
import type { Occasions } from '../occasions';
import type { Needs } from '../services';
import type { CardKeeper } from './device';

export const BEAT_MS = 15 * SECOND;
/** A process that has not beaten for this long is taken to have died, and its links with it. */
const LAPSE_MS = MINUTE;
const SILENT_AFTER_MS = 15 * MINUTE;
/** After the hub itself has been away, its other processes and its devices get this long to come back. */
const GRACE_MS = 2 * MINUTE;
const SILENCED_AT_ONCE = 500;

/** Which devices are in reach. However many links a process holds, it writes one row at each beat. */
export class Presence {
  private readonly id = randomId();
  private hasRow = false;
  private readonly released = new Map<string, string>();
  private releasing = Promise.resolve();
  private inTouchSince?: number;

  constructor(
    private readonly needs: Needs<'db' | 'recordEvent' | 'changes' | 'clock'>,
    private readonly cards: CardKeeper,
    private readonly occasions: Occasions,
  ) {}

  /** The name under which this process holds links. Its row must be there first, or its death would go unnoticed. */
  async holder(): Promise<string> {
    if (!this.hasRow) await this.sayAlive();
    return this.id;
  }

  /** `onWrittenOff` is called if the other processes have taken this one for dead, and its links for ended. */
  async beat(onWrittenOff: () => void): Promise<void> {
    const { clock } = this.needs;
    try {
      const { hasRow } = this;
      if ((await this.sayAlive()).isNew && hasRow) onWrittenOff();
      await this.writeReleased();
      this.inTouchSince ??= clock.elapsed();
      if (clock.elapsed() - this.inTouchSince < GRACE_MS) return;
      await this.writeOffLapsed();
      await this.markSilent();
    } catch (error) {
      this.inTouchSince = undefined;
      throw error;
    }
  }

  /** A link has ended. Those that end together share a write, and one that fails is tried again at the next beat. */
  release(device: string, link: string): Promise<void> {
    this.released.set(link, device);
    return (this.releasing = this.releasing.then(() => this.writeReleased()).catch(() => {}));
  }

  private async sayAlive(): Promise<{ isNew: boolean }> {
    const row = { id: this.id, seen_at: this.needs.clock.now() };
    const written = await this.needs.db
      .insertInto('link_holders')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      // PostgreSQL leaves `xmax` at zero in a row that it has inserted, and not in one that it has updated.
      .returning(sql<boolean>`xmax = 0`.as('isNew'))
      .executeTakeFirstOrThrow();
    this.hasRow = true;
    return written;
  }

  private async writeReleased(): Promise<void> {
    if (this.released.size === 0) return;
    const { db, clock } = this.needs;
    const [links, devices] = [[...this.released.keys()], [...this.released.values()]];
    const which = sql<boolean>`id = any(${devices}) and link = any(${links})`;
    await db.transaction().execute((transaction) => this.unlink(which, clock.now(), transaction));
    for (const link of links) this.released.delete(link);
    this.needs.changes.announce('devices');
  }

  private async writeOffLapsed(): Promise<void> {
    const { db, clock, changes } = this.needs;
    const lapsed = await db.transaction().execute(async (transaction) => {
      const holders = await transaction
        .deleteFrom('link_holders')
        .where('seen_at', '<', clock.now() - LAPSE_MS)
        .returningAll()
        .execute();
      for (const { id, seen_at } of holders) await this.unlink(sql`holder = ${id}`, seen_at, transaction);
      return holders;
    });
    if (lapsed.length > 0) changes.announce('devices');
  }

  private async unlink(which: RawBuilder<boolean>, at: number, transaction: Db): Promise<void> {
    const devices = await transaction
      .updateTable('devices')
      .set({ link: null, holder: null, seen_at: sql`greatest(seen_at, ${at})` })
      .where(which)
      .returning('id')
      .execute();
    await this.cards.unlinked(
      devices.map(({ id }) => id),
      transaction,
    );
  }

  private async markSilent(): Promise<void> {
    const { db, clock, recordEvent, changes } = this.needs;
    const silenced = await db.transaction().execute(async (transaction) => {
      const due = transaction
        .selectFrom('devices')
        .select('id')
        .where(sql<boolean>`state = 'joined' and link is null and not silent`)
        .where('seen_at', '<', clock.now() - SILENT_AFTER_MS)
        .limit(SILENCED_AT_ONCE)
        .forUpdate()
        .skipLocked();
      const devices = await transaction
        .updateTable('devices')
        .set({ silent: true })
        .where('id', 'in', due)
        .returning(['id', 'name', 'owner', 'seen_at'])
        .execute();
      for (const { seen_at: since, ...device } of devices) {
        await this.occasions.raise({ kind: 'device_silent', device, since }, transaction);
        const detail = { device: device.id, since: new Date(since).toISOString() };
        const summary = `found that the device ${device.name} has fallen silent`;
        await recordEvent({ kind: 'device_silent', summary, detail }, transaction);
      }
      return devices;
    });
    if (silenced.length > 0) changes.announce('devices');
  }
}
