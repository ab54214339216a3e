import { sql } from 'kysely';
import type { AlertKind } from '../../shared/audit';
import type { TrailAlert } from '../../shared/console/hub/trail';
import { ReinsError } from '../../shared/errors';
import type { Teammate } from '../../shared/team/roster';
import type { Db } from '../database/schema';
import type { Occasions } from '../occasions';
import type { Needs } from '../services';
import type { Sender } from './chains';
import { storable } from './readable';

/** A device with this many that stand must wait for an admin, so that it cannot bury the others. */
const MOST_STANDING = 100;
const MOST_LISTED = 500;

export interface Trouble {
  kind: AlertKind;
  mark: string;
  /** It follows the device's name. */
  what: string;
}

export class Alerts {
  constructor(
    private readonly services: Needs<'db' | 'clock' | 'recordEvent' | 'changes'>,
    private readonly occasions: Occasions,
  ) {}

  /** With the device's chain locked. It is false for trouble that is known. Call `changed` once a new one is committed. */
  async raise(trx: Db, sender: Sender, { kind, mark, what }: Trouble): Promise<boolean> {
    const { clock, recordEvent } = this.services;
    const [device, deviceName] = [sender.id, storable(sender.name)];
    const [message, at] = [storable(`The device ${deviceName} ${what}`, 1000), clock.now()];
    const raised = await trx
      .insertInto('trail_alerts')
      .values({ device, name: deviceName, person: sender.owner, mark, kind, message, at })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    if (!raised) return false;
    if ((await this.standing([device], trx)).length > MOST_STANDING) {
      throw new ReinsError(
        'OVERLOADED',
        `This device has raised ${MOST_STANDING} alerts. Its records wait until an admin has acknowledged them.`,
      );
    }
    await recordEvent(
      {
        kind: 'alert',
        summary: `raised an alert. ${message.replace(/\.$/, '')}`,
        detail: { alert: raised.id, device, kind },
      },
      trx,
    );
    await this.occasions.raise({ kind: 'trail_alert', device: sender, alert: { kind, message } }, trx);
    return true;
  }

  /** Those of these devices, or of all, that nobody has acknowledged. */
  async standing(devices?: string[], db = this.services.db): Promise<TrailAlert[]> {
    const rows = await listed(db)
      .where('acknowledged_at', 'is', null)
      .$if(devices !== undefined, (query) => query.where('device', '=', sql<string>`any(${devices})`))
      .execute();
    return rows.map(alertOf);
  }

  /** Of one person's devices, or of all. */
  async latest(person?: string): Promise<TrailAlert[]> {
    const all = listed(this.services.db).limit(MOST_LISTED);
    return (await (person ? all.where('person', '=', person) : all).execute()).map(alertOf);
  }

  async acknowledge(id: number, note: string, by: Teammate): Promise<void> {
    const { db, clock, recordEvent } = this.services;
    await db.transaction().execute(async (trx) => {
      const alert = await trx
        .updateTable('trail_alerts')
        .set({ acknowledged_at: clock.now(), acknowledged_by: storable(by.name), note: storable(note) })
        .where('id', '=', id)
        .where('acknowledged_at', 'is', null)
        .returning(['device', 'name'])
        .executeTakeFirst();
      if (!alert)
        throw new ReinsError(
          'NOT_FOUND',
          'That alert does not stand. It may have been acknowledged already.',
        );
      const summary = `acknowledged an alert of the device ${alert.name}`;
      await recordEvent(
        { kind: 'acknowledged', by, summary, detail: { alert: id, device: alert.device, note } },
        trx,
      );
    });
    this.changed();
  }

  changed(): void {
    for (const topic of ['audit', 'status'] as const) this.services.changes.announce(topic);
  }
}

const listed = (db: Db) =>
  db
    .selectFrom('trail_alerts')
    .selectAll()
    .orderBy(sql`acknowledged_at IS NULL`, 'desc')
    .orderBy('id', 'desc');

function alertOf(row: Awaited<ReturnType<ReturnType<typeof listed>['executeTakeFirstOrThrow']>>): TrailAlert {
  const { id, device, name: deviceName, kind, message, at, acknowledged_at, acknowledged_by, note } = row;
  const acknowledged =
    acknowledged_at === null
      ? undefined
      : { at: acknowledged_at, by: acknowledged_by ?? '', note: note ?? '' };
  return { id, device, deviceName, kind, message, at, acknowledged };
}
