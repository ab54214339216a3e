import { z } from 'zod';
import type { Log } from '../../main/base/log';
import type { Clock } from '../../shared/clock';
import { messageOf, ReinsError } from '../../shared/errors';
import { jsonIn } from '../../shared/json';
import { describeChange } from '../../shared/team/describe-change';
import { type Entry, entryBodySchema, entrySchema } from '../../shared/team/entries';
import { follow, type Team, teammate } from '../../shared/team/team';
import { takeTurn } from '../database/migration';
import type { News } from '../database/news';
import type { Db } from '../database/schema';
import type { RecordEvent } from '../events';

const APPENDED = { name: 'team-log', payload: z.null() };

/**
 * The team's signed log. G10: the database only carries it. A process believes the entries that `follow`
 * has accepted, keeps them in memory, and never goes back on one.
 */
export class TeamLog {
  /** What is wrong with the log as the database has it. Admins are told. */
  problem?: string;
  private known?: Team;
  private readonly entries: Entry[] = [];
  private readonly listeners = new Set<() => unknown>();
  private reading: Promise<unknown> = Promise.resolve();
  private nextReading?: Promise<void>;

  constructor(
    private readonly db: Db,
    private readonly news: News,
    private readonly recordEvent: RecordEvent,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    news.on(APPENDED, () => this.refresh());
    news.onGap(() => this.refresh());
  }

  get isFounded(): boolean {
    return this.known !== undefined;
  }

  /** As this process last saw it. It throws until the team is founded. */
  get team(): Team {
    if (!this.known)
      throw new ReinsError('NOT_FOUND', 'This hub has no team yet. Open its setup link first.');
    return this.known;
  }

  entriesAfter(seq: number): Entry[] {
    return this.entries.slice(seq);
  }

  /** Called when `team` or `problem` has changed, whichever process caused it. */
  onChange(listener: () => unknown): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Takes in all that was committed before this call. Calls that come together share one query. */
  refresh(): Promise<void> {
    return (this.nextReading ??= this.inTurn(() => {
      this.nextReading = undefined;
      return this.read(this.db);
    }));
  }

  /** Throws unless it is the very next entry, and an admin signed it. `alongside` commits with it. */
  async append(entry: Entry, alongside?: (transaction: Db, after: Team) => Promise<void>): Promise<void> {
    await this.inTurn(() =>
      this.db.transaction().execute(async (transaction) => {
        await takeTurn(transaction, 'team-log');
        await this.read(transaction);
        const before = this.known;
        const body = entryBodySchema.safeParse(jsonIn(entry.body)).data;
        if (body && before && body.seq <= before.head.seq) {
          throw new ReinsError(
            'APPROVAL_STALE',
            'Another change to the team came first, so yours was not saved. Look again, and repeat it if it still applies.',
          );
        }
        const after = await follow(before, entry);
        await this.setAsideFrom(after.head.seq, transaction);
        await transaction.insertInto('team_log').values(rowOf(entry, after.head.seq)).execute();
        await alongside?.(transaction, after);
        if (body) {
          await this.recordEvent(
            {
              kind: body.change.kind === 'policy' ? 'policy_published' : 'roster_changed',
              by: teammate(before ?? after, body.by),
              summary: describeChange(body.change, before?.people ?? []),
              detail: { entry: after.head.seq, digest: after.head.digest },
            },
            transaction,
          );
        }
        await this.news.tell(APPENDED, null, transaction);
      }),
    );
    await this.refresh();
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.reading.then(work);
    this.reading = done.catch(() => {});
    return done;
  }

  private async read(db: Db): Promise<void> {
    const { known, problem } = this;
    const seen = this.entries.length;
    const rows = await db.selectFrom('team_log').selectAll().where('seq', '>', seen).orderBy('seq').execute();
    let refusal: string | undefined;
    try {
      for (const { body, assertion } of rows) {
        const entry = entrySchema.safeParse({ body, assertion: jsonIn(assertion) }).data;
        if (!entry) throw new Error(`Entry ${this.entries.length + 1} of the team's log has no signature.`);
        this.known = await follow(this.known, entry);
        this.entries.push(entry);
      }
    } catch (error) {
      refusal = `${messageOf(error)} It has no effect, but somebody has written to the hub's database directly. Find out who can, and change its password.`;
    }
    this.problem = refusal;
    if (refusal && refusal !== problem) this.log.write('warn', refusal);
    if (this.known === known && refusal === problem) return;
    for (const listener of this.listeners) {
      Promise.resolve()
        .then(listener)
        .catch((error: unknown) => this.log.explain(error, 'on a change to the team'));
    }
  }

  /** A row that no admin signed must not keep a true entry from its place. */
  private async setAsideFrom(seq: number, transaction: Db): Promise<void> {
    const rows = await transaction.deleteFrom('team_log').where('seq', '>=', seq).returningAll().execute();
    for (const row of rows) {
      await transaction
        .insertInto('refused_entries')
        .values({ ...row, set_aside_at: this.clock.now() })
        .execute();
    }
    if (rows.length === 0) return;
    const summary = `set aside ${rows.length} of the log's rows, which no admin had signed`;
    await this.recordEvent({ kind: 'entries_refused', summary, detail: { from: seq } }, transaction);
  }
}

const rowOf = ({ body, assertion }: Entry, seq: number) => ({
  seq,
  body,
  assertion: JSON.stringify(assertion),
});
