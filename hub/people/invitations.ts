import type { Insertable, Selectable } from 'kysely';
import { randomId, sha256 } from '../../main/base/digest';
import { entranceLink, type InvitationTerms } from '../../shared/console/hub/entrance';
import {
  type Invitation,
  type InvitationLink,
  type Invitee,
  inviteeSchema,
  type Offer,
  offerSchema,
} from '../../shared/console/hub/people';
import { ReinsError } from '../../shared/errors';
import { validate } from '../../shared/intent';
import { jsonIn } from '../../shared/json';
import { DAY, HOUR } from '../../shared/limits';
import { checkCodeOf, type Passkey } from '../../shared/team/passkey';
import { MOST_PASSKEYS, nameKey, type Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import { takeTurn } from '../database/migration';
import type { HubEvent } from '../events';
import type { Needs } from '../services';
import { accountMeans, ownerOf } from './means';
import type { Identity } from './provider';
import type { PeopleTables } from './tables';
import { expiryOf, ticketRefusal, type Tickets } from './tickets';

const WAITS_MS = 7 * DAY;
/** A person who makes a link for their own other machine has both at hand. */
const OWN_LINK_MS = HOUR;
/** How many may be open at once from one source, so that none can crowd out another's. */
const MOST = { admin: 500, other: 10, provider: 200 };

type Row = PeopleTables['invitations'];

const gone = () => ticketRefusal('invitation', 'has been used or cancelled');

/**
 * Who would like to get onto the roster, and with what. Nothing here gives anybody anything: only an admin's
 * signed entry does, and the admin's browser shows what it signs.
 */
export class Invitations {
  constructor(
    private readonly needs: Needs<'db' | 'teamLog' | 'recordEvent' | 'changes' | 'clock' | 'origin'>,
    private readonly tickets: Tickets,
  ) {}

  async invite(invitee: Invitee, by: Teammate): Promise<InvitationLink> {
    const isOwn = 'person' in invitee && invitee.person === by.id;
    const ticket = this.tickets.issue('invitation', isOwn ? OWN_LINK_MS : undefined);
    const expiresAt = expiryOf(ticket);
    const name = this.checkRoom(invitee);
    const summary =
      'person' in invitee
        ? `made a link for a passkey of ${name}`
        : `invited ${name} as ${invitee.newcomer.role}`;
    await this.add(
      { id: sha256(ticket), invitee: JSON.stringify(invitee), expires_at: expiresAt },
      { kind: 'invited', summary },
      by,
    );
    return { link: entranceLink(this.needs.origin, 'invitation', ticket), expiresAt };
  }

  async termsOf(ticket: string): Promise<InvitationTerms> {
    const { invitee } = await this.unused(ticket);
    const { team } = this.needs.teamLog;
    const passkeys = 'person' in invitee ? (teammate(team, invitee.person)?.passkeys ?? []) : [];
    const role = 'newcomer' in invitee ? invitee.newcomer.role : undefined;
    return { team: team.name, name: this.nameOf(invitee), role, passkeys: passkeys.map(({ id }) => id) };
  }

  async accept(ticket: string, passkey: Passkey, address: string): Promise<void> {
    const { db, recordEvent, clock } = this.needs;
    const { id, invitee } = await this.unused(ticket);
    this.checkUnlisted(passkey);
    await db.transaction().execute(async (transaction) => {
      const taken = await transaction
        .updateTable('invitations')
        .set({ offer: JSON.stringify({ passkey }), expires_at: clock.now() + WAITS_MS })
        .where('id', '=', id)
        .where('offer', 'is', null)
        .returning('id')
        .execute();
      if (taken.length === 0) throw gone();
      const summary = `took the passkey ${checkCodeOf(passkey)} from the invitation of ${this.nameOf(invitee)}`;
      await recordEvent({ kind: 'passkey_offered', summary, detail: { address } }, transaction);
    });
    this.announce();
  }

  async standingOf(ticket: string, passkey: string): Promise<'waiting' | 'admitted' | 'declined'> {
    // A passkey that was offered on the last day may wait beyond the link's own expiry.
    if (!this.tickets.ifGenuine('invitation', ticket)) throw gone();
    const [invitation] = await this.live(sha256(ticket));
    if (ownerOf(this.needs.teamLog.team, passkey)) return 'admitted';
    return invitation?.offer && meansIn(invitation.offer) === passkey ? 'waiting' : 'declined';
  }

  /** From a person who is signed in. */
  async offer(passkey: Passkey, by: Teammate): Promise<void> {
    const invitee = { person: by.id };
    this.checkRoom(invitee);
    this.checkUnlisted(passkey);
    const summary = `asked to add the passkey ${checkCodeOf(passkey)}`;
    await this.add(
      this.waitingRow(randomId(), invitee, { passkey }),
      { kind: 'passkey_offered', summary },
      by,
    );
  }

  /** Gives the name under which the account waits. Asking again changes nothing. */
  async askToJoin({ account, name, email }: Identity): Promise<string> {
    const shown = ([name, email, account.subject].find((each) => each?.trim()) ?? '').trim().slice(0, 100);
    const invitee = validate(inviteeSchema, { newcomer: { name: shown, role: 'member', groups: [] } });
    const row = this.waitingRow(accountMeans(account), invitee, validate(offerSchema, { account, email }));
    await this.add(row, {
      kind: 'asked_to_join',
      summary: `took a request to join from ${shown}`,
      detail: account,
    });
    return shown;
  }

  async visibleTo({ id, role }: Teammate): Promise<Invitation[]> {
    return (await this.live()).filter(
      ({ invitee }) => role === 'admin' || ('person' in invitee && invitee.person === id),
    );
  }

  async cancel(id: string, by: Teammate): Promise<void> {
    const { db, recordEvent } = this.needs;
    const invitation = (await this.visibleTo(by)).find((each) => each.id === id);
    if (!invitation) throw new ReinsError('NOT_FOUND', 'That invitation has ended already.');
    const summary = `${invitation.offer ? 'declined the request' : 'cancelled the invitation'} of ${this.nameOf(invitation.invitee)}`;
    await db.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('invitations').where('id', '=', id).execute();
      await recordEvent({ kind: 'invitation_cancelled', by, summary }, transaction);
    });
    this.announce();
  }

  /** Forgets those that have ended, so that no later change to the roster revives one. */
  async sweep(): Promise<void> {
    const { db, teamLog } = this.needs;
    const rows = await db.selectFrom('invitations').selectAll().execute();
    await teamLog.refresh();
    for (const { id } of rows.filter((row) => !this.ifLive(row)))
      await db.deleteFrom('invitations').where('id', '=', id).execute();
  }

  private async add(row: Insertable<Row>, event: HubEvent, by?: Teammate): Promise<void> {
    const { db, recordEvent, clock } = this.needs;
    const most = MOST[by ? (by.role === 'admin' ? 'admin' : 'other') : 'provider'];
    await db.transaction().execute(async (transaction) => {
      await takeTurn(transaction, 'invitations');
      await transaction.deleteFrom('invitations').where('expires_at', '<=', clock.now()).execute();
      const invited_by = by?.id ?? null;
      const open = await transaction
        .selectFrom('invitations')
        .select('id')
        .where('invited_by', 'is not distinct from', invited_by)
        .execute();
      if (open.some(({ id }) => id === row.id)) return;
      if (open.length >= most) {
        const message = by
          ? `You have ${most} invitations and requests open, which is the limit. Cancel some first.`
          : `${most} people are waiting to join already, which is the limit. Ask an admin for an invitation.`;
        throw new ReinsError('TOO_MANY_PENDING', message);
      }
      await transaction
        .insertInto('invitations')
        .values({ ...row, invited_by })
        .execute();
      await recordEvent({ ...event, by }, transaction);
    });
    this.announce();
  }

  private waitingRow(id: string, invitee: Invitee, offer: Offer): Insertable<Row> {
    const expires_at = this.needs.clock.now() + WAITS_MS;
    return { id, invitee: JSON.stringify(invitee), offer: JSON.stringify(offer), expires_at };
  }

  private async unused(ticket: string): Promise<Invitation> {
    this.tickets.check('invitation', ticket);
    const [invitation] = await this.live(sha256(ticket));
    if (!invitation || invitation.offer) throw gone();
    return invitation;
  }

  private async live(id?: string): Promise<Invitation[]> {
    const all = this.needs.db.selectFrom('invitations').selectAll().orderBy('expires_at');
    const rows = await (id === undefined ? all : all.where('id', '=', id)).execute();
    await this.needs.teamLog.refresh();
    return rows.flatMap((row) => this.ifLive(row) ?? []);
  }

  /** One ends when it expires, when the roster has what it offered, or when its person or its inviter has gone. */
  private ifLive(row: Selectable<Row>): Invitation | undefined {
    const { teamLog, clock } = this.needs;
    const { team } = teamLog;
    const invitee = inviteeSchema.safeParse(jsonIn(row.invitee)).data;
    const offer = offerSchema.safeParse(jsonIn(row.offer ?? '')).data;
    if (!invitee || row.expires_at <= clock.now() || (offer && ownerOf(team, meansIn(offer))))
      return undefined;
    const person = 'person' in invitee ? invitee.person : undefined;
    if (person && !teammate(team, person)) return undefined;
    const { invited_by: inviter } = row;
    if (inviter !== null && inviter !== person && teammate(team, inviter)?.role !== 'admin') return undefined;
    return { id: row.id, invitee, offer, expiresAt: row.expires_at };
  }

  /** Refuses now what the log would refuse after the person had gone to the trouble. Gives their name. */
  private checkRoom(invitee: Invitee): string {
    const { team } = this.needs.teamLog;
    if ('newcomer' in invitee) {
      const { name } = invitee.newcomer;
      if (team.people.some((person) => nameKey(person.name) === nameKey(name)))
        throw new ReinsError(
          'ALREADY_EXISTS',
          `${name} is on the roster already. Give this person a name that tells them apart.`,
        );
      return name;
    }
    const person = teammate(team, invitee.person);
    if (!person) throw new ReinsError('NOT_FOUND', 'That person is not on the roster.');
    if (person.passkeys.length >= MOST_PASSKEYS)
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `A person may have ${MOST_PASSKEYS} passkeys. An admin must remove one first.`,
      );
    return person.name;
  }

  private checkUnlisted({ id }: Passkey): void {
    if (ownerOf(this.needs.teamLog.team, id))
      throw new ReinsError('ALREADY_EXISTS', 'That passkey is on the roster already.');
  }

  private nameOf(invitee: Invitee): string {
    return 'newcomer' in invitee
      ? invitee.newcomer.name
      : (teammate(this.needs.teamLog.team, invitee.person)?.name ?? '');
  }

  private announce(): void {
    this.needs.changes.announce('invitations');
  }
}

const meansIn = (offer: Offer) => ('passkey' in offer ? offer.passkey.id : accountMeans(offer.account));
