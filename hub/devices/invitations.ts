import { randomToken } from '../../main/base/digest';
import { ReinsError } from '../../shared/errors';
import { DAY } from '../../shared/limits';
import { invitationLink } from '../../shared/team/invitation';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import type { Db } from '../database/schema';
import type { Needs } from '../services';

const LASTS_MS = DAY;
/** A person's devices and open invitations together. */
const MOST_PER_PERSON = 2000;

/** Each lets one device join, as its maker's. Only a keyed digest of its secret is stored. */
export class Invitations {
  constructor(private readonly needs: Needs<'db' | 'teamLog' | 'recordEvent' | 'mac' | 'clock' | 'origin'>) {}

  async make(by: Teammate): Promise<{ link: string; expiresAt: number }> {
    const { db, teamLog, recordEvent, clock, origin } = this.needs;
    const owner = by.id;
    await db.deleteFrom('device_invitations').where('expires_at', '<=', clock.now()).execute();
    const theirs = await db
      .selectFrom('devices')
      .select('id')
      .where('owner', '=', owner)
      .where('state', '=', 'joined')
      .unionAll(db.selectFrom('device_invitations').select('id').where('owner', '=', owner))
      .offset(MOST_PER_PERSON - 1)
      .limit(1)
      .execute();
    if (theirs.length > 0) {
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `One person may have ${MOST_PER_PERSON} devices and open invitations. Remove a device, or use an invitation that you have.`,
      );
    }
    const secret = randomToken('reins_');
    const expiresAt = clock.now() + LASTS_MS;
    await db.transaction().execute(async (transaction) => {
      await transaction
        .insertInto('device_invitations')
        .values({ id: this.idOf(secret), owner, expires_at: expiresAt })
        .execute();
      await recordEvent(
        { kind: 'device_invited', by, summary: 'made an invitation for a device' },
        transaction,
      );
    });
    return { link: invitationLink({ origin, secret, owner, entry: teamLog.team.head.digest }), expiresAt };
  }

  /** Whose device it would let join. It throws unless the invitation is still good. */
  async ownerOf(secret: string, db = this.needs.db) {
    const { teamLog, clock } = this.needs;
    const row = await db
      .selectFrom('device_invitations')
      .select('owner')
      .where('id', '=', this.idOf(secret))
      .where('expires_at', '>', clock.now())
      .forUpdate()
      .executeTakeFirst();
    const owner = row && teammate(teamLog.team, row.owner);
    if (owner) return owner;
    throw new ReinsError(
      'UNAUTHORIZED',
      "This invitation has been used, has expired or is not this hub's. Make a new one on the hub, under Devices.",
    );
  }

  /** The same, and it uses the invitation up. */
  async use(secret: string, transaction: Db) {
    const owner = await this.ownerOf(secret, transaction);
    await transaction.deleteFrom('device_invitations').where('id', '=', this.idOf(secret)).execute();
    return owner;
  }

  idOf(secret: string): string {
    return this.needs.mac('device-invitation', secret);
  }
}
