import { hash } from 'node:crypto';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Log } from '../../main/base/log';
import type { Clock } from '../../shared/clock';
import type { HistoryEntry } from '../../shared/console/hub/people';
import { messageOf, ReinsError } from '../../shared/errors';
import { jsonIn } from '../../shared/json';
import { describeChange } from '../../shared/team/describe-change';
import { type Entry, entryBodySchema, entrySchema } from '../../shared/team/entries';
import { follow, type Team, teammate } from '../../shared/team/team';
import { takeTurn } from '../database/migration';
import type { News } from '../database/news';
import type { Db } from '../database/schema';
import type { HubEvent, RecordEvent } from '../events';
import type { HubKeys } from '../keys';
import { refuseFaultyDraft } from '../policy/drafts';

const APPENDED = { name: 'team-log', payload: z.null() };
const WHO_WROTE =
  "Somebody has written to the hub's database directly: find out who, and change its password.";

interface Parts extends Pick<HubKeys, 'mac'> {
  db: Db;
  news: News;
  recordEvent: RecordEvent;
  clock: Clock;
  log: Log;
}

/**
 * The team's signed log. G10: the database only carries it. A process believes the entries that `follow`
 * has accepted, keeps them in memory, and never goes back on one.
 */
export class TeamLog {
  readonly history: HistoryEntry[] = [];
  private known?: Team;
  private readonly entries: Entry[] = [];
  private readonly problems: { refused?: string; altered?: string } = {};
  private readonly listeners = new Set<() => unknown>();
  private turn: Promise<unknown> = Promise.resolve();
  private nextReading?: Promise<void>;

  constructor(private readonly parts: Parts) {}

  /** It throws if the database has a log that is not this hub's, since founding a team would then replace it. */
  async open(): Promise<void> {
    this.parts.news.on(APPENDED, () => this.refresh());
    this.parts.news.onGap(() => this.refresh());
    await this.refresh();
    if (this.isFounded || !this.problem) return;
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      'The team in this database was not founded with this secret. Set REINS_HUB_SECRET as it was at the founding, or leave it unset if it was unset. If it is right, the database has been tampered with: restore a backup.',
    );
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

  /** What is wrong with the log as the database has it. Admins are told. */
  get problem(): string | undefined {
    return this.problems.altered ?? this.problems.refused;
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
      return this.read(this.parts.db);
    }));
  }

  /** Throws unless it is the very next entry, and an admin signed it. */
  async append(entry: Entry): Promise<void> {
    await this.writing(async (transaction) => {
      const before = this.known;
      const body = entryBodySchema.safeParse(jsonIn(entry.body)).data;
      if (before && body && body.seq <= before.head.seq) {
        throw new ReinsError(
          'APPROVAL_STALE',
          'Another change to the team came first, so yours was not saved. Look again, and repeat it if it still applies.',
        );
      }
      const after = await follow(before, entry);
      if (body?.change.kind === 'policy') refuseFaultyDraft(body.change.text);
      const { kind, admin: by, summary } = accountOf(entry, before, after);
      await this.store(entry, after, { kind, by, summary }, transaction);
    });
    await this.refresh();
  }

  /** A device has an entry that the hub lacks. It is taken if it is the next one and an admin signed it, and is otherwise ignored. */
  async takeBack({ seq, entry }: { seq: number; entry: Entry }, device: string): Promise<void> {
    const before = this.team;
    const after = seq === before.head.seq + 1 && (await follow(before, entry).catch(() => undefined));
    if (!after) return;
    const summary = `took back entry ${seq} of the team's log from the device ${device}`;
    await this.writing(async (transaction) => {
      if (this.known === before)
        await this.store(entry, after, { kind: 'entries_restored', summary }, transaction);
    });
    await this.refresh();
  }

  /** Compares the whole of the database's copy with this one, and puts back the entries that it has lost. */
  mend(): Promise<void> {
    return this.writing(() => Promise.resolve());
  }

  private async store(
    entry: Entry,
    { head: { seq, digest } }: Team,
    event: HubEvent,
    transaction: Db,
  ): Promise<void> {
    await this.setAsideFrom(seq, transaction);
    await transaction.insertInto('team_log').values(this.rowOf(entry, seq)).execute();
    await this.parts.recordEvent({ ...event, detail: { entry: seq, digest } }, transaction);
    await this.parts.news.tell(APPENDED, null, transaction);
  }

  private writing(work: (transaction: Db) => Promise<void>): Promise<void> {
    return this.inTurn(() =>
      this.parts.db.transaction().execute(async (transaction) => {
        await takeTurn(transaction, 'team-log');
        await this.read(transaction);
        await this.compare(transaction);
        await work(transaction);
      }),
    );
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  private async read(db: Db): Promise<void> {
    const seen = this.entries.length;
    const rows = await db.selectFrom('team_log').selectAll().where('seq', '>', seen).orderBy('seq').execute();
    let refused: string | undefined;
    try {
      for (const { seq, body, assertion, seal } of rows) {
        const next = this.entries.length + 1;
        const entry = entrySchema.safeParse({ body, assertion: jsonIn(assertion) }).data;
        if (!entry || seq !== next || seal !== this.rowOf(entry, seq).seal)
          throw new Error(`Entry ${next} of the team's log is refused: the hub did not write it.`);
        const after = await follow(this.known, entry);
        const { at, admin, summary } = accountOf(entry, this.known, after);
        this.known = after;
        this.entries.push(entry);
        this.history.push({ seq, at, by: admin?.name ?? '', summary });
      }
    } catch (error) {
      refused = `${messageOf(error)} It has no effect, and the next change to the team sets it aside. ${WHO_WROTE}`;
    }
    this.setProblem('refused', refused);
    if (this.entries.length > seen) this.tellListeners();
  }

  private async compare(transaction: Db): Promise<void> {
    const stored = await transaction
      .selectFrom('team_log')
      .select(['seq', sql<string>`encode(sha256(convert_to(body || assertion, 'UTF8')), 'hex')`.as('digest')])
      .execute();
    const digests = new Map(stored.map(({ seq, digest }) => [seq, digest]));
    const rows = this.entries.map((entry, index) => this.rowOf(entry, index + 1));
    const lost = rows.filter(({ seq }) => !digests.has(seq));
    for (const row of lost) await transaction.insertInto('team_log').values(row).execute();
    if (lost.length > 0) {
      const summary = `put back ${lost.length} of the log's entries, which the database had lost`;
      await this.parts.recordEvent({ kind: 'entries_restored', summary }, transaction);
      await this.parts.news.tell(APPENDED, null, transaction);
    }
    const altered = rows.find(
      ({ seq, body, assertion }) => digests.has(seq) && digests.get(seq) !== hash('sha256', body + assertion),
    );
    this.setProblem(
      'altered',
      altered &&
        `Entry ${altered.seq} of the team's log has been changed in the database. ${WHO_WROTE} Then delete that row of team_log while the hub runs, and it puts the true one back.`,
    );
  }

  /** A row that no admin signed must not keep a true entry from its place. */
  private async setAsideFrom(seq: number, transaction: Db): Promise<void> {
    const { numAffectedRows: rows } = await sql`
      with refused as (delete from team_log where seq >= ${seq} returning seq, body, assertion)
      insert into refused_entries select *, ${this.parts.clock.now()}::bigint from refused`.execute(
      transaction,
    );
    if (!rows) return;
    const summary = `set aside ${rows} of the log's rows, which no admin had signed`;
    await this.parts.recordEvent({ kind: 'entries_refused', summary, detail: { from: seq } }, transaction);
  }

  /** Anybody can sign a founding, since it names its own admin. The seal tells the one that came with the setup link. */
  private rowOf({ body, assertion }: Entry, seq: number) {
    const seal = seq === 1 ? this.parts.mac('founding', body) : null;
    return { seq, body, assertion: JSON.stringify(assertion), seal };
  }

  private setProblem(kind: keyof TeamLog['problems'], problem: string | undefined): void {
    if (this.problems[kind] === problem) return;
    this.problems[kind] = problem;
    if (problem && this.isFounded) this.parts.log.write('warn', problem);
    this.tellListeners();
  }

  private tellListeners(): void {
    if (!this.isFounded) return;
    for (const listener of this.listeners) {
      Promise.resolve()
        .then(listener)
        .catch((error: unknown) => this.parts.log.explain(error, 'on a change to the team'));
    }
  }
}

/** Who did what, for an entry that `follow` has accepted. */
function accountOf(entry: Entry, before: Team | undefined, after: Team) {
  const { at, by, change } = entryBodySchema.parse(jsonIn(entry.body));
  return {
    at,
    kind: change.kind === 'policy' ? 'policy_published' : 'roster_changed',
    admin: teammate(before ?? after, by),
    summary: describeChange(change, before?.people ?? []),
  };
}
