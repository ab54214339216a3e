import { z } from 'zod';
import { randomToken } from '../../main/base/digest';
import type { Clock } from '../../shared/clock';
import { DAY } from '../../shared/limits';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import type { News } from '../database/news';
import type { Db } from '../database/schema';
import type { HubKeys } from '../keys';
import type { TeamLog } from './team-log';

const LASTS_MS = 7 * DAY;
const MOST_PER_PERSON = 50;

export const SIGNED_OUT = { name: 'signed-out', payload: z.object({ person: z.string() }) };

/** One browser in which a person is signed in. */
export interface SignIn {
  id: string;
  person: Teammate;
  expiresAt: number;
}

/** The ways in which a person can sign in: each passkey's id, and their account. */
export const meansOf = ({ passkeys, account }: Pick<Teammate, 'passkeys' | 'account'>) => [
  ...passkeys.map(({ id }) => id),
  ...(account ? [JSON.stringify([account.issuer, account.subject])] : []),
];

/** A sign-in only names a person. Whether they are on the team, and in which role, the log says at each call. */
export class SignIns {
  constructor(
    private readonly db: Db,
    private readonly news: News,
    private readonly teamLog: TeamLog,
    private readonly mac: HubKeys['mac'],
    private readonly clock: Clock,
  ) {}

  /** Gives the browser's credential. */
  async start(person: string, means: string, browser: string, db = this.db): Promise<string> {
    const credential = randomToken('reins_');
    const now = this.clock.now();
    const id = this.idOf(credential, person);
    const newest = db.selectFrom('sign_ins').select('id').where('person', '=', person);
    await db
      .deleteFrom('sign_ins')
      .where(({ or, eb }) =>
        or([
          eb('expires_at', '<', now),
          eb('id', 'in', newest.orderBy('started_at', 'desc').offset(MOST_PER_PERSON - 1)),
        ]),
      )
      .execute();
    await db
      .insertInto('sign_ins')
      .values({ id, person, means, browser, started_at: now, expires_at: now + LASTS_MS })
      .execute();
    return `${credential}.${person}.${this.mac('credential', id)}`;
  }

  /** A credential that the hub never gave out is refused without a query. */
  async find(presented: string): Promise<SignIn | undefined> {
    const [credential = '', personId = '', proof] = presented.split('.');
    const id = this.idOf(credential, personId);
    if (proof !== this.mac('credential', id)) return undefined;
    const [row] = await Promise.all([
      this.db.selectFrom('sign_ins').selectAll().where('id', '=', id).executeTakeFirst(),
      this.teamLog.refresh(),
    ]);
    if (!row || row.expires_at <= this.clock.now() || !this.teamLog.isFounded) return undefined;
    const person = teammate(this.teamLog.team, personId);
    return person && meansOf(person).includes(row.means)
      ? { id, person, expiresAt: row.expires_at }
      : undefined;
  }

  /** Ends one of a person's sign-ins or, with no `id`, all of them. */
  async end(person: string, id: string | undefined, db = this.db): Promise<void> {
    const theirs = db.deleteFrom('sign_ins').where('person', '=', person);
    await (id === undefined ? theirs : theirs.where('id', '=', id)).execute();
    await this.news.tell(SIGNED_OUT, { person }, db);
  }

  /** The person is part of it, so that editing a row cannot turn one person's sign-in into another's. */
  private idOf(credential: string, person: string): string {
    return this.mac('sign-in', `${credential}.${person}`);
  }
}
