import { type RawBuilder, sql } from 'kysely';
import { sha256 } from '../../main/base/digest';
import { clip } from '../../shared/clip';
import type { Ending } from '../../shared/console/approvals';
import { ReinsError } from '../../shared/errors';
import { DAY, formatBytes, MiB } from '../../shared/limits';
import { WIRE_LIMITS } from '../../shared/team/wire';
import type { Db } from '../database/schema';
import type { Device, Message } from '../devices/device';
import type { Occasions } from '../occasions';
import type { Needs } from '../services';
import { type Audience, CARD_CHANGED, groupsIn, merged } from './audience';

/** All of one device's waiting cards, without their previews. A reviewer's list holds them whole. */
const MOST_TEXT = 4 * MiB;
const LONGEST_WAIT_MS = DAY;
const ENDINGS_KEPT_MS = DAY;
const LONGEST_MESSAGE = 2000;

/** A card's id on the hub. The device is part of it, so no id that one device chooses can reach another's card. */
export const cardIdOf = (device: string, approval: string) =>
  sha256(JSON.stringify([device, approval])).slice(0, 32);

/** Only the device knows how a card ended. Until it says, the hub claims nothing. */
const unheard = (message: string) =>
  JSON.stringify({
    stale: false,
    result: { status: 'error', code: 'OUTCOME_UNKNOWN', message },
  } satisfies Ending);

export const EXPIRED = unheard('Its time ran out, and its device has not said what became of it.');
const GONE = unheard('It ended while its device was out of reach.');
const PARTED = unheard('Its device is no longer part of the team.');

/** Endings as `keptOf` gives them, by the ids that their cards have on the device. */
export type Told = Map<string, string>;

export function keptOf({ decision, stale, result }: Message<'ended'>['ending']): string {
  const short = (text: string) => clip(text, LONGEST_MESSAGE);
  return JSON.stringify({
    decision: decision && { ...decision, reviewer: short(decision.reviewer) },
    stale,
    result: result && { ...result, message: result.message && short(result.message) },
  });
}

/** The hub's copies of the cards that wait on devices. */
export class Cards {
  constructor(
    private readonly needs: Needs<'db' | 'news' | 'clock'>,
    private readonly occasions: Occasions,
  ) {}

  async put(device: Device, { card, preview, now }: Message<'card'>, transaction: Db): Promise<void> {
    const id = cardIdOf(device.id, card.id);
    const before = await transaction
      .selectFrom('cards')
      .select(['owner', 'groups', 'ended_at'])
      .where('id', '=', id)
      .forUpdate()
      .executeTakeFirst();
    // A change can cross with the hub's own expiry of the card, and then has no preview to go with.
    if (!preview && before?.ended_at !== null) return;
    const text = JSON.stringify(card);
    await this.assertRoom(device, id, text, transaction);

    const here = this.needs.clock.now();
    const row = {
      owner: device.owner,
      groups: groupsIn(card.reviewers?.needed),
      card: text,
      preview: preview && JSON.stringify(preview),
      expires_at: here + Math.max(0, Math.min(card.expiresAt - (now ?? here), LONGEST_WAIT_MS)),
      ending: null,
      ended_at: null,
    };
    await transaction
      .insertInto('cards')
      .values({ id, device: device.id, opened_at: here, ...row })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    if (row.groups.length > 0 && !before?.groups.length)
      await this.occasions.raise({ kind: 'card_opened', device, id, card }, transaction);
    await this.tell(before ? [before, row] : [row], transaction);
  }

  /** The device's word replaces whatever the hub had assumed. */
  async endAsTold(device: string, told: Told, transaction: Db): Promise<void> {
    if (told.size === 0) return;
    const ids = [...told.keys()].map((id) => cardIdOf(device, id));
    const ending = sql<string>`(${[...told.values()]}::text[])[array_position(${ids}::text[], id)]`;
    await this.end(sql`id = any(${ids}) and ending is distinct from ${ending}`, ending, transaction);
  }

  endAllBut(device: string, waiting: string[], transaction: Db): Promise<void> {
    const ids = waiting.map((id) => cardIdOf(device, id));
    return this.end(sql`device = ${device} and ended_at is null and id <> all(${ids})`, GONE, transaction);
  }

  endAllOf(device: string, transaction: Db): Promise<void> {
    return this.end(sql`device = ${device} and ended_at is null`, PARTED, transaction);
  }

  /** Ends the cards whose time is up, and forgets those that ended long ago. */
  async sweep(): Promise<void> {
    const { db, clock } = this.needs;
    const now = clock.now();
    const due = sql`select id from cards where ended_at is null and expires_at <= ${now} for update skip locked`;
    await db.transaction().execute((transaction) => this.end(sql`id in (${due})`, EXPIRED, transaction));
    await db
      .deleteFrom('cards')
      .where('ended_at', '<', now - ENDINGS_KEPT_MS)
      .execute();
  }

  /** Tells those who can see these devices' waiting cards to look again. */
  async touch(devices: string[], transaction: Db): Promise<void> {
    const waiting = await transaction
      .selectFrom('cards')
      .select(['owner', 'groups'])
      .distinct()
      .where(sql<boolean>`device = any(${devices}) and ended_at is null`)
      .execute();
    await this.tell(waiting, transaction);
  }

  private async end(
    which: RawBuilder<boolean>,
    ending: string | RawBuilder<string>,
    transaction: Db,
  ): Promise<void> {
    const ended = await transaction
      .updateTable('cards')
      .set({ card: null, preview: null, ending, ended_at: this.needs.clock.now() })
      .where(which)
      .returning(['owner', 'groups'])
      .execute();
    await this.tell(ended, transaction);
  }

  private async tell(audiences: Audience[], transaction: Db): Promise<void> {
    for (const audience of merged(audiences)) await this.needs.news.tell(CARD_CHANGED, audience, transaction);
  }

  private async assertRoom(device: Device, id: string, text: string, transaction: Db): Promise<void> {
    const others = await transaction
      .selectFrom('cards')
      .select([
        sql<number>`count(*)`.as('count'),
        sql<number>`coalesce(sum(octet_length(card)), 0)`.as('bytes'),
      ])
      .where(sql<boolean>`device = ${device.id} and ended_at is null and id <> ${id}`)
      .executeTakeFirstOrThrow();
    if (others.count < WIRE_LIMITS.openCards && others.bytes + Buffer.byteLength(text) <= MOST_TEXT) return;
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `A device may have ${WIRE_LIMITS.openCards} cards waiting on the hub, with ${formatBytes(MOST_TEXT)} of text besides their previews.`,
    );
  }
}
