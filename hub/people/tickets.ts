import { randomId, sha256 } from '../../main/base/digest';
import type { Clock } from '../../shared/clock';
import type { Db } from '../database/schema';
import type { HubKeys } from '../keys';

/**
 * Secrets that the hub hands to people who are not signed in. Each carries its own expiry and proof, so any
 * process can check one, and neither giving one out nor refusing one touches the database.
 */
export class Tickets {
  constructor(
    private readonly mac: HubKeys['mac'],
    private readonly clock: Clock,
  ) {}

  issue(purpose: string, lastsMs: number): string {
    return this.sealed(purpose, `${randomId()}.${this.clock.now() + lastsMs}`);
  }

  stateOf(purpose: string, ticket: string): 'good' | 'expired' | 'unknown' {
    const expected = this.sealed(purpose, ticket.slice(0, ticket.lastIndexOf('.')));
    // Comparing digests keeps the time that this takes from telling how much of a guess was right.
    if (sha256(ticket) !== sha256(expected)) return 'unknown';
    return expiryOf(ticket) > this.clock.now() ? 'good' : 'expired';
  }

  /** False if it has been used before. */
  async use(ticket: string, db: Db): Promise<boolean> {
    await db.deleteFrom('used_tickets').where('expires_at', '<', this.clock.now()).execute();
    const used = await db
      .insertInto('used_tickets')
      .values({ id: sha256(ticket), expires_at: expiryOf(ticket) })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .execute();
    return used.length > 0;
  }

  private sealed(purpose: string, text: string): string {
    return `${text}.${this.mac(purpose, text)}`;
  }
}

const expiryOf = (ticket: string) => Number(ticket.split('.')[1]);
