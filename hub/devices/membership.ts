import { sql } from 'kysely';
import { fingerprintOf } from '../../main/storage/chain/signer';
import { ReinsError } from '../../shared/errors';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import { takeTurn } from '../database/migration';
import type { Db, Tables } from '../database/schema';
import type { Occasions } from '../occasions';
import type { Needs } from '../services';
import { type CardKeeper, type Device, type Message, NUDGE } from './device';
import type { Invitations } from './invitations';

type Standing = Pick<Tables['devices'], 'state' | 'owner'>;

const AGAIN = 'To join again, it needs a new invitation.';
const NOT_JOINED = {
  unknown: 'This hub does not know this device. To join, it needs an invitation.',
  left: `This device has left the team. ${AGAIN}`,
  removed: `This device has been removed from the team. ${AGAIN}`,
  ownerless: `This device's owner is no longer on the team. ${AGAIN}`,
};

export type MembershipNeeds = Needs<'db' | 'news' | 'teamLog' | 'recordEvent' | 'changes' | 'clock'>;

/** Which devices are the team's, and which link speaks for each. An error with the code UNAUTHORIZED is final. */
export class Membership {
  private sweptAt = 0;

  constructor(
    private readonly needs: MembershipNeeds,
    private readonly invitations: Invitations,
    private readonly cards: CardKeeper,
    private readonly occasions: Occasions,
  ) {}

  /** Makes this the link of the device whose signed hello that is. An older one ends, wherever it is. */
  async admit(hello: Message<'hello'>, held: { link: string; holder: string }): Promise<Device> {
    const { news, teamLog, recordEvent, clock } = this.needs;
    const { key, invitation } = hello;
    const id = fingerprintOf(key);
    // PostgreSQL's text can hold neither NUL nor half a character.
    const name = hello.name.toWellFormed().replaceAll('\0', '\uFFFD');
    await teamLog.refresh();
    const device = await this.changing(async (transaction) => {
      // A row lock would not do, since two hellos of a new device find no row.
      await takeTurn(transaction, `device:${id}`);
      const known = await transaction
        .selectFrom('devices')
        .select(['state', 'owner', 'invitation', 'link', 'silent'])
        .where('id', '=', id)
        .forUpdate()
        .executeTakeFirst();
      const linked = { ...held, name, seen_at: clock.now(), silent: false };
      if (known?.link) await news.tell(NUDGE, id, transaction);
      // A hello whose answer was lost comes again with the invitation that it has used.
      if (invitation !== undefined && this.invitations.idOf(invitation) !== known?.invitation)
        return this.join({ id, key, ...linked }, invitation, transaction);

      const owner = this.ownerOf(known);
      await transaction
        .updateTable('devices')
        .set({ ...linked, owner_name: owner.name })
        .where('id', '=', id)
        .execute();
      if (known?.silent) {
        const summary = `heard from the device ${name} again`;
        await recordEvent({ kind: 'device_back', summary, detail: { device: id } }, transaction);
      }
      return { id, key, name, owner: owner.id };
    });
    // Its owner may have been removed while it was joining, when no sweep could see it yet.
    if (invitation !== undefined) this.sweptAt = 0;
    return device;
  }

  /** Throws unless the device is still the team's, and this is still its link. In a transaction, that then holds to its end. */
  async confirm(device: string, link: string, db = this.needs.db): Promise<void> {
    const row = await db
      .selectFrom('devices')
      .select(['state', 'owner', 'link'])
      .where('id', '=', device)
      .forShare()
      .executeTakeFirst();
    this.ownerOf(row);
    if (row?.link !== link)
      throw new ReinsError(
        'CANCELLED',
        'This link has lapsed, or a newer one of this device has replaced it.',
      );
  }

  /** The owner of a device that is the team's. For any other, it throws. */
  ownerOf(device: Standing | undefined): Teammate {
    const owner = device && teammate(this.needs.teamLog.team, device.owner);
    if (owner && device.state === 'joined') return owner;
    const why = !device ? 'unknown' : owner && device.state !== 'joined' ? device.state : 'ownerless';
    throw new ReinsError('UNAUTHORIZED', NOT_JOINED[why]);
  }

  async keepReport(device: string, link: string, report: Message<'report'>): Promise<void> {
    const text = JSON.stringify(report);
    const changed = await this.needs.db
      .updateTable('devices')
      .set({ report: text, policy: report.policy, has_problem: report.problem !== undefined })
      .where('id', '=', device)
      .where('link', '=', link)
      .where('report', 'is distinct from', text)
      .returning('id')
      .execute();
    if (changed.length > 0) this.needs.changes.announce('devices');
  }

  leave({ id, owner }: Device): Promise<void> {
    const by = teammate(this.needs.teamLog.team, owner);
    return this.part(id, 'left', by, (name) => `took the device ${name} out of the team`);
  }

  /** An admin may remove any device, and others their own. */
  async remove(id: string, by: Teammate): Promise<void> {
    const row = await this.needs.db
      .selectFrom('devices')
      .select('owner')
      .where('id', '=', id)
      .executeTakeFirst();
    if (!row || (by.role !== 'admin' && row.owner !== by.id))
      throw new ReinsError('NOT_FOUND', 'You have no such device. Only an admin can remove those of others.');
    await this.part(id, 'removed', by, (name) => `removed the device ${name}`);
  }

  /** A person's devices go with them. It looks once for each entry of the log, or until it succeeds. */
  async removeOwnerless(): Promise<void> {
    if (!this.needs.teamLog.isFounded) return;
    const { people, head } = this.needs.teamLog.team;
    if (head.seq === this.sweptAt) return;
    const ownerless = await this.needs.db
      .selectFrom('devices')
      .select(['id', 'owner_name'])
      .where('state', '=', 'joined')
      .where('roster', '<=', head.seq)
      .where(sql<boolean>`owner <> all(${people.map(({ id }) => id)})`)
      .execute();
    for (const { id, owner_name: owner } of ownerless)
      await this.part(id, 'removed', undefined, (name) => `removed the device ${name}, along with ${owner}`);
    this.sweptAt = head.seq;
  }

  private async join(
    device: Pick<Tables['devices'], 'id' | 'key' | 'name' | 'link' | 'holder' | 'seen_at' | 'silent'>,
    secret: string,
    transaction: Db,
  ): Promise<Device> {
    const { teamLog, recordEvent } = this.needs;
    const { id, key, name } = device;
    const owner = await this.invitations.use(secret, transaction);
    const row = {
      ...device,
      owner: owner.id,
      owner_name: owner.name,
      state: 'joined',
      since: device.seen_at,
      invitation: this.invitations.idOf(secret),
      roster: teamLog.team.head.seq,
    } as const;
    await transaction
      .insertInto('devices')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    const summary = `added the device ${name}`;
    await recordEvent({ kind: 'device_joined', by: owner, summary, detail: { device: id } }, transaction);
    return { id, key, name, owner: owner.id };
  }

  /** Of several that try at once, only the first finds the device joined, and records it. */
  private part(
    id: string,
    state: 'left' | 'removed',
    by: Teammate | undefined,
    summaryFor: (name: string) => string,
  ): Promise<void> {
    const { news, recordEvent, clock } = this.needs;
    return this.changing(async (transaction) => {
      const now = clock.now();
      const seen = sql<number>`case when link is null then seen_at else ${now} end`;
      const device = await transaction
        .updateTable('devices')
        .set({ state, since: now, seen_at: seen, link: null, holder: null, silent: false })
        .where('id', '=', id)
        .where('state', '=', 'joined')
        .returning(['id', 'name', 'owner'])
        .executeTakeFirst();
      if (!device) return;
      await this.cards.parted(id, transaction);
      await news.tell(NUDGE, id, transaction);
      // Only an admin's removal is no news to the team.
      if (by?.id === device.owner) await this.occasions.raise({ kind: 'device_left', device }, transaction);
      const summary = summaryFor(device.name);
      await recordEvent({ kind: `device_${state}`, by, summary, detail: { device: id } }, transaction);
    });
  }

  private async changing<T>(work: (transaction: Db) => Promise<T>): Promise<T> {
    const result = await this.needs.db.transaction().execute(work);
    this.needs.changes.announce('devices');
    return result;
  }
}
