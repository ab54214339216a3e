import { z } from 'zod';
import { randomToken } from '../../main/base/digest';
import type { Changes } from '../../main/core/console/changes';
import type { Clock } from '../../shared/clock';
import type { SignInView } from '../../shared/console/hub/people';
import { DAY } from '../../shared/limits';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import type { News } from '../database/news';
import type { Db } from '../database/schema';
import type { RecordEvent } from '../events';
import type { HubKeys } from '../keys';
import { accountMeans, meansOf } from './means';
import type { TeamLog } from './team-log';

const MOST_PER_PERSON = 50;

/** A provider may close an account at any time, and the hub learns of that only at the next sign-in. */
const WAYS = {
  passkey: { words: 'with a passkey', lastsMs: 7 * DAY },
  account: { words: "through the team's provider", lastsMs: DAY },
  link: { words: "by a link from the hub's own process", lastsMs: DAY },
};

export const SIGNED_OUT = { name: 'signed-out', payload: z.object({ person: z.string() }) };

/** One browser in which a person is signed in. */
export interface SignIn {
  person: Teammate;
  expiresAt: number;
}

/** Who is at the entrance. */
export interface Visitor {
  address: string;
  browser: string;
}

type Proof =
  | { way: 'passkey'; id: string }
  | { way: 'account'; account: NonNullable<Teammate['account']> }
  | { way: 'link' };

interface Parts extends Pick<HubKeys, 'mac'> {
  db: Db;
  news: News;
  teamLog: TeamLog;
  recordEvent: RecordEvent;
  changes: Pick<Changes, 'announce'>;
  clock: Clock;
}

/** A sign-in only names a person. Whether they are on the team, and in which role, the log says at each call. */
export class SignIns {
  constructor(private readonly parts: Parts) {}

  /** Gives the browser's credential. `first` can still refuse, and commits with it. */
  async start(
    person: Teammate,
    proof: Proof,
    { address, browser }: Visitor,
    first?: (transaction: Db) => Promise<void>,
  ): Promise<string> {
    const { db, clock, recordEvent, changes } = this.parts;
    const secret = randomToken('reins_');
    const id = this.idOf(secret, person.id);
    const means =
      proof.way === 'passkey' ? proof.id : proof.way === 'account' ? accountMeans(proof.account) : '';
    const { words, lastsMs } = WAYS[proof.way];
    const now = clock.now();
    await db.transaction().execute(async (transaction) => {
      await first?.(transaction);
      const theirs = transaction.selectFrom('sign_ins').select('id').where('person', '=', person.id);
      const tooOld = theirs.orderBy('started_at', 'desc').offset(MOST_PER_PERSON - 1);
      await transaction.deleteFrom('sign_ins').where('id', 'in', tooOld).execute();
      await transaction
        .insertInto('sign_ins')
        .values({ id, person: person.id, means, browser, started_at: now, expires_at: now + lastsMs })
        .execute();
      await recordEvent(
        { kind: 'signed_in', by: person, summary: `signed in ${words}`, detail: { address, browser } },
        transaction,
      );
    });
    changes.announce('sign-ins');
    return `${id}.${secret}.${person.id}`;
  }

  /** A credential that the hub never gave out is refused without a query. */
  async find(credential: string): Promise<SignIn | undefined> {
    const [id, secret = '', personId = ''] = credential.split('.');
    if (id !== this.idOf(secret, personId)) return undefined;
    const [row] = await Promise.all([
      this.parts.db.selectFrom('sign_ins').selectAll().where('id', '=', id).executeTakeFirst(),
      this.parts.teamLog.refresh(),
    ]);
    const person = row && this.holderOf({ ...row, person: personId });
    return person && { person, expiresAt: row.expires_at };
  }

  async of({ id }: Teammate): Promise<SignInView[]> {
    const rows = await this.parts.db
      .selectFrom('sign_ins')
      .selectAll()
      .where('person', '=', id)
      .orderBy('started_at', 'desc')
      .execute();
    return rows
      .filter((row) => this.holderOf(row))
      .map(({ id, browser, started_at, expires_at }) => ({
        id,
        browser,
        startedAt: started_at,
        expiresAt: expires_at,
      }));
  }

  /** Ends one of a person's sign-ins or, with no `id`, all of them. */
  async end(person: Teammate, id: string | undefined, by: Teammate): Promise<void> {
    const { db, news, recordEvent, changes } = this.parts;
    await db.transaction().execute(async (transaction) => {
      const theirs = transaction.deleteFrom('sign_ins').where('person', '=', person.id);
      const ended = await (id === undefined ? theirs : theirs.where('id', '=', id)).returning('id').execute();
      if (ended.length === 0) return;
      const summary = `signed ${by.id === person.id ? '' : `${person.name} `}out${id ? '' : ' everywhere'}`;
      await recordEvent({ kind: 'signed_out', by, summary }, transaction);
      await news.tell(SIGNED_OUT, { person: person.id }, transaction);
    });
    changes.announce('sign-ins');
  }

  /** Forgets those that no longer hold, so that putting a person back on the roster revives none. */
  async sweep(): Promise<void> {
    const { db, teamLog } = this.parts;
    const rows = await db.selectFrom('sign_ins').selectAll().execute();
    // A row that another process wrote may rest on an entry that this one has not read yet.
    await teamLog.refresh();
    for (const { id } of rows.filter((row) => !this.holderOf(row)))
      await db.deleteFrom('sign_ins').where('id', '=', id).execute();
  }

  private holderOf(row: { person: string; means: string; expires_at: number }): Teammate | undefined {
    const { teamLog, clock } = this.parts;
    if (row.expires_at <= clock.now() || !teamLog.isFounded) return undefined;
    const person = teammate(teamLog.team, row.person);
    return person && (row.means === '' || meansOf(person).includes(row.means)) ? person : undefined;
  }

  /** The person is part of it, so that editing a row cannot turn one person's sign-in into another's. */
  private idOf(secret: string, person: string): string {
    return this.parts.mac('sign-in', `${secret}.${person}`);
  }
}
