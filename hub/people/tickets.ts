import { randomId, sha256 } from '../../main/base/digest';
import type { Clock } from '../../shared/clock';
import { ReinsError } from '../../shared/errors';
import { DAY, MINUTE } from '../../shared/limits';
import type { Db } from '../database/schema';
import type { HubKeys } from '../keys';

/** How long each kind lasts at most, and what a person does when theirs is no good. */
const KINDS = {
  setup: { name: 'setup link', lastsMs: DAY, cure: 'Start the hub again for a new one.' },
  invitation: { name: 'invitation', lastsMs: 7 * DAY, cure: 'Ask an admin for a new one.' },
  'sign-in': { name: 'sign-in', lastsMs: 10 * MINUTE, cure: 'Try again.' },
  provider: { name: 'sign-in', lastsMs: 15 * MINUTE, cure: 'Try again.' },
};
type Kind = keyof typeof KINDS;

/**
 * Secrets that the hub hands to people who are not signed in. Each carries its own expiry and proof, so any
 * process can check one, and neither giving one out nor refusing one touches the database.
 */
export class Tickets {
  constructor(
    private readonly mac: HubKeys['mac'],
    private readonly clock: Clock,
  ) {}

  issue(kind: Kind, lastsMs = KINDS[kind].lastsMs): string {
    return this.sealed(kind, `${randomId()}.${this.clock.now() + lastsMs}`);
  }

  /** The ticket itself if the hub issued it, whether or not it has expired. */
  ifGenuine(kind: Kind, ticket: string): string | undefined {
    const expected = this.sealed(kind, ticket.slice(0, ticket.lastIndexOf('.')));
    // Comparing digests keeps the time that this takes from telling how much of a guess was right.
    return sha256(ticket) === sha256(expected) ? ticket : undefined;
  }

  check(kind: Kind, ticket: string): void {
    if (!this.ifGenuine(kind, ticket)) throw ticketRefusal(kind, 'is not whole, or is from another hub');
    if (expiryOf(ticket) <= this.clock.now()) throw ticketRefusal(kind, 'has expired');
  }

  /** It throws if the ticket has been used before. */
  async use(kind: Kind, ticket: string, transaction: Db): Promise<void> {
    // The margin is for a process whose clock is behind this one's.
    await transaction
      .deleteFrom('used_tickets')
      .where('expires_at', '<', this.clock.now() - DAY)
      .execute();
    const used = await transaction
      .insertInto('used_tickets')
      .values({ id: sha256(ticket), expires_at: expiryOf(ticket) })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .execute();
    if (used.length === 0) throw ticketRefusal(kind, 'has been used');
  }

  private sealed(kind: Kind, text: string): string {
    return `${text}.${this.mac(`${kind} ticket`, text)}`;
  }
}

export const expiryOf = (ticket: string) => Number(ticket.split('.')[1]);

export const ticketRefusal = (kind: Kind, why: string) =>
  new ReinsError('UNAUTHORIZED', `This ${KINDS[kind].name} ${why}. ${KINDS[kind].cure}`);
