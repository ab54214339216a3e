import {
  type EventPage,
  MOST_COUNTED_ON_HUB,
  type Overview,
  type TraceFamily,
  type TracePage,
} from '../../shared/console/traces';
import { jsonIn } from '../../shared/json';
import type { EventFilter, TraceFilter } from '../../shared/trace-filter';
import { type ListedTrace, onDevice, splitKey } from '../../shared/trace-key';
import { contentSchema } from '../../main/storage/chain/record-schema';
import { gapsAmong } from '../../main/storage/search/gaps';
import type { Db } from '../database/schema';
import { listed, type Listed, recordsAt, type StoredRecord, traceIn } from './listing';
import { Overviews } from './overview';
import { ENDED, EVENTS, identified, type Query, queryOf, type Reader, TRACES, visibleTo } from './query';
import { readable, textIn } from './readable';
import type { Rosters } from './rosters';
import { earliest, type Found, latest } from './search';

const MOST_RELATIVES = 1000;
const EVENTS_FOR_GAPS = 5000;

/** The team's trail, as one person may see it. */
export class Reading {
  private readonly overviews: Overviews;

  constructor(
    private readonly db: Db,
    private readonly rosters: Rosters,
  ) {
    this.overviews = new Overviews(db);
  }

  async page(reader: Reader, filter: TraceFilter, limit: number, before?: number): Promise<TracePage> {
    const { rows, next } = await this.paged(
      [...(await this.queryFor(reader, filter)), TRACES],
      limit,
      before,
    );
    return { traces: rows.flatMap(traceIn), next };
  }

  async count(reader: Reader, filter: TraceFilter): Promise<number> {
    const query = [...(await this.queryFor(reader, filter)), TRACES];
    return (await latest(this.db, query, MOST_COUNTED_ON_HUB + 1)).length;
  }

  async events(reader: Reader, filter: EventFilter, limit: number, before?: number): Promise<EventPage> {
    const { rows, next } = await this.paged(
      [...(await this.queryFor(reader, filter)), EVENTS],
      limit,
      before,
    );
    return {
      events: rows.flatMap(({ event, seq, source }) => ('trace' in event ? [] : { ...event, seq, source })),
      next,
    };
  }

  async overview(reader: Reader, filter: TraceFilter, zone: string): Promise<Overview> {
    const figures = await this.overviews.of(await this.queryFor(reader, filter), filter, zone);
    if (!filter.device) return figures;
    const { events } = await this.events(reader, { device: filter.device }, EVENTS_FOR_GAPS);
    return { ...figures, gaps: gapsAmong(events.reverse(), filter) };
  }

  /** The latest traces that have ended, of the whole team, newest first. */
  async recent(limit: number): Promise<ListedTrace[]> {
    return (await this.list(await latest(this.db, [ENDED], limit))).flatMap(traceIn);
  }

  /** By its own id, or the root of those with that trace id. An id that several devices have used means the first to. */
  async find(reader: Reader, key: string): Promise<TraceFamily | null> {
    const among = async (wanted: string, ...columns: ('id' | 'tree')[]) =>
      this.list(
        await earliest(this.db, [...visibleTo(reader), ...identified(wanted, ...columns)], MOST_RELATIVES),
      );
    const named = await among(key, 'id', 'tree');
    const isOwnId = ({ event }: Listed) => 'trace' in event && event.trace.id === splitKey(key).id;
    // A root ends after its children.
    const found = named.find(isOwnId) ?? named.findLast(({ chain }) => chain === named[0]?.chain);
    const stored = found && (await recordsAt(this.db, [found]).next()).value;
    const detail = stored && detailIn(stored);
    if (!found || !detail) return null;

    const { id, trace_id, parent_id } = detail.trace;
    const family = (await among(onDevice(trace_id, found.chain), 'tree')).flatMap(traceIn);
    const [parent] = parent_id ? (await among(onDevice(parent_id, found.chain), 'id')).flatMap(traceIn) : [];
    return {
      trace: { ...detail.trace, source: found.source },
      content: detail.content,
      parent,
      children: family.filter((other) => other.parent_id === id),
      unproven: !(await this.rosters.bearOut(detail.trace, found.source.device)),
    };
  }

  private async queryFor(reader: Reader, filter: TraceFilter): Promise<Query> {
    return [...visibleTo(reader), ...(await queryOf(this.db, filter))];
  }

  private async paged(query: Query, limit: number, before?: number) {
    const found = await latest(this.db, query, limit + 1, before);
    return { rows: await this.list(found.slice(0, limit)), next: found[limit] && found[limit - 1]?.place };
  }

  private list(found: Found[]): Promise<Listed[]> {
    return listed(this.db, this.rosters, found);
  }
}

/** Content of an odd shape is left out. */
export function detailIn({ record, content }: StoredRecord) {
  const event = readable(textIn(record));
  if (!event || !('trace' in event)) return undefined;
  const { intent = event.trace.intent, ...blocks } =
    contentSchema.safeParse(content && jsonIn(textIn(content))).data ?? {};
  return { trace: { ...event.trace, intent }, content: blocks };
}
