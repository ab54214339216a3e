import { sql } from 'kysely';
import type {
  FoundSession,
  SessionActions,
  SessionAction,
  SessionSummary,
} from '../../shared/console/session-page';
import { keyOf, onDevice, sessionKeyOf, splitKey } from '../../shared/trace-key';
import { actionOf, ACTIONS_AT_ONCE } from '../../main/storage/search/session-actions';
import type { Db } from '../database/schema';
import { idOf } from './indexing';
import { listed, traceIn } from './listing';
import { ENDED, identified, OPEN, queryOf, type Reader, readsEverything, TRACES } from './query';
import { storable } from './readable';
import type { Rosters } from './rosters';
import { earliest, type Found, latest } from './search';

/** A search finds the sessions of so many of the latest traces that match. */
const TRACES_SEARCHED = 1000;

/** Sessions, as far as their traces tell of them. Prompts stay on the device. A reviewer sees only their own. */
export class Sessions {
  constructor(
    private readonly db: Db,
    private readonly rosters: Rosters,
  ) {}

  async find(
    reader: Reader,
    text: string,
    limit: number,
  ): Promise<{ sessions: FoundSession[]; more: boolean }> {
    const matches = new Map<string, FoundSession['match']>();
    if (text) {
      const query = [...(await queryOf(this.db, { ...whose(reader), text })), TRACES];
      for (const trace of (await this.traces(await latest(this.db, query, TRACES_SEARCHED))).reverse())
        matches.set(sessionKeyOf(trace) ?? '', { in: 'action', text: trace.summary });
    }
    const isWanted = sql<boolean>`(s.id || '@' || s.device = any(${[...matches.keys()].map((key) => storable(key))})
      OR strpos(lower(concat_ws(' ', s.name, workspace, repository)), lower(${storable(text)})) > 0)`;
    const found = await this.summaries(reader, isWanted, limit + 1);
    return {
      sessions: found.slice(0, limit).map((session) => ({ ...session, match: matches.get(session.id) })),
      more: found.length > limit,
    };
  }

  async one(reader: Reader, key: string): Promise<SessionSummary | null> {
    const { id, device } = splitKey(key);
    const isIt = sql<boolean>`s.id = ${idOf(id)} AND ${device ? sql`s.device = ${device}` : sql`true`}`;
    return (await this.summaries(reader, isIt, 1))[0] ?? null;
  }

  async actions(
    reader: Reader,
    key: string,
    after: number,
  ): Promise<SessionActions & { open: SessionAction[] }> {
    const session = await this.one(reader, key);
    if (!session) return { ended: [], open: [], through: after, more: false, erasure: 0 };
    const query = [...(await queryOf(this.db, whose(reader))), ...identified(session.id, 'session')];
    const { id, device = '' } = splitKey(session.id);
    const { erasures = 0 } =
      (await this.db
        .selectFrom('trail_sessions')
        .select('erasures')
        .where((row) => row.and({ id, device }))
        .executeTakeFirst()) ?? {};
    // In this order, one that ends meanwhile is missed until the next answer, and is never listed twice.
    const ended = await earliest(this.db, [...query, ENDED], ACTIONS_AT_ONCE, after);
    const open = await earliest(this.db, [...query, OPEN], ACTIONS_AT_ONCE);
    const actionsAt = async (found: Found[]) =>
      (await this.traces(found)).map((trace) => ({ ...actionOf(trace), id: keyOf(trace) }));
    return {
      ended: await actionsAt(ended),
      open: await actionsAt(open),
      through: ended.at(-1)?.place ?? after,
      more: ended.length === ACTIONS_AT_ONCE,
      erasure: erasures,
    };
  }

  private async summaries(reader: Reader, test: ReturnType<typeof sql<boolean>>, limit: number) {
    await this.rosters.catchUp();
    const rows = await this.db
      .selectFrom('trail_sessions as s')
      .selectAll()
      .select(
        sql<string>`(SELECT name FROM trail_chains WHERE device = s.device ORDER BY id DESC LIMIT 1)`.as(
          'deviceName',
        ),
      )
      .where(test)
      .$if(!readsEverything(reader), (query) => query.where('person', '=', reader.id))
      .orderBy('place', 'desc')
      .limit(limit)
      .execute();
    return rows.map(
      ({
        id,
        device,
        name,
        person,
        deviceName,
        workspace,
        repository,
        model,
        turns,
        actions,
        denied,
        ...times
      }): SessionSummary => ({
        id: onDevice(id, device),
        name: name || 'A session',
        person: this.rosters.nameOf(person),
        workspace: repository ?? workspace ?? undefined,
        model: model ?? undefined,
        ...{
          deviceName,
          turns,
          actions,
          denied,
          startedAt: times.started_at,
          lastActiveAt: times.last_active_at,
        },
      }),
    );
  }

  private async traces(found: Found[]) {
    return (await listed(this.db, this.rosters, found)).flatMap(traceIn);
  }
}

const whose = (reader: Reader) => (readsEverything(reader) ? {} : { person: reader.id });
