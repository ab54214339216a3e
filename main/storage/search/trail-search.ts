import { setImmediate } from 'node:timers/promises';
import type { Statement } from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import type { Gap } from '../../../shared/audit';
import type { EventPage, Overview, TraceFamily, TracePage } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import type { Trace } from '../../../shared/trace';
import {
  type EventFilter,
  type Facet,
  FACETS,
  type Period,
  TEAM_FACETS,
  type TraceFilter,
} from '../../../shared/trace-filter';
import { prunedMarker } from '../chain/anchor';
import type { EventRow } from '../chain/chain';
import { contentColumn } from '../chain/large-content';
import { detailOf, lastSeq, ListedTraces, recordIn } from '../chain/records';
import { type Db, readStore } from '../database';
import { gapsAmong } from './gaps';
import { Indexer } from './indexer';
import { shortId } from './keys';
import { overviewOf } from './overview';
import { matchesFilter, Selection } from './selection';
import { Count, Figures, type Tally } from './tally';
import { facetsOf } from './terms';

const END = Number.MAX_SAFE_INTEGER;
const MOST_RELATIVES = 1000;
const BATCH = 5000;
/** A long count lets other questions in after this many records. */
const RECORDS_PER_STEP = 50_000;
const TALLIES_KEPT = 16;
/** What the sieve may let through in vain, counted in look-ups in the index. Reading a record costs several of those. */
const WASTE = { most: 10_000, ofReading: 10 };

interface Listed {
  seq: number;
  trace: Trace;
}

/** The trail at one instant, in which every trace is either open or ended, and never both. */
export interface Moment {
  /** Its last record. */
  through: number;
  /** The traces that had not ended, each with its latest record, newest first. */
  open: Listed[];
}

/** The audit trail of one data folder, for reading. The index finds records; what is shown comes from the chain. */
export class TrailSearch {
  readonly store: Db;
  private readonly indexer: Indexer;
  private readonly index: Db;
  private readonly traces: ListedTraces;
  private readonly wholeAt: Statement<[number], EventRow>;
  private readonly counts = new LRUCache<string, Count>({ max: TALLIES_KEPT, memoMethod: () => new Count() });
  private readonly figures = new LRUCache<string, Figures>({
    max: TALLIES_KEPT,
    memoMethod: () => new Figures(),
  });

  constructor(folder: string) {
    this.store = readStore(folder);
    this.indexer = new Indexer(this.store, folder);
    this.index = this.indexer.db;
    this.traces = new ListedTraces(this.store);
    this.wholeAt = this.store.prepare(
      `SELECT seq, link, record, ${contentColumn(this.store)} AS content FROM events WHERE seq = ?`,
    );
  }

  catchUp(): void {
    this.indexer.catchUp();
  }

  /** It has only the open traces that match. */
  now(filter: TraceFilter = {}): Moment {
    refuseTeamFacets(filter);
    const openSeqs = this.store.prepare<[], number>('SELECT seq FROM open_traces ORDER BY seq DESC').pluck();
    const { through, open } = this.store.transaction(() => ({
      through: lastSeq(this.store),
      open: this.listed(openSeqs.all()),
    }))();
    this.catchUp();
    return { through, open: open.filter(({ trace }) => matchesFilter(trace, filter)) };
  }

  /** The ended traces that match. Take it after `now`, which brings the index up to date. */
  select(filter: TraceFilter): Selection {
    return new Selection(this.indexer, filter);
  }

  page(filter: TraceFilter, limit: number, before?: number): TracePage {
    const { through, open } = this.now(filter);
    const seqs = this.latest(filter, before === undefined ? through : before - 1, limit + 1);
    const rows = [...(before === undefined ? open : []), ...this.listed(seqs.slice(0, limit))];
    return {
      traces: rows.map(({ trace }) => trace),
      next: seqs.length > limit ? seqs[limit - 1] : undefined,
    };
  }

  count(filter: TraceFilter): Promise<number> {
    return this.tallied(this.counts, filter, ({ traces }, open) => traces + open.length);
  }

  overview(filter: TraceFilter, zone: string): Promise<Overview> {
    return this.tallied(this.figures, filter, (figures, open) => ({
      ...overviewOf(figures, open, filter, zone),
      gaps: this.gaps(filter),
    }));
  }

  /** The latest record of each trace that matches, oldest first. `moment` is that of the same filter. */
  *matching(filter: TraceFilter, { through, open }: Moment, withEvents: boolean): Generator<EventRow> {
    const { from = 0, to = END } = filter;
    const selection = this.select(filter);
    const events = 'SELECT seq FROM events WHERE seq > ? AND seq <= ? AND at >= ? AND at < ?';
    for (let after = 0; after < through;) {
      const ended = selection.seqs({ after, through }, 'ASC', BATCH);
      const last = ended[BATCH - 1] ?? through;
      const seqs = [
        ...ended,
        ...open.map(({ seq }) => seq).filter((seq) => seq > after && seq <= last),
        ...(withEvents ? this.seqs(events, after, last, from, to) : []),
      ];
      for (const seq of seqs.sort((a, b) => a - b)) {
        const row = this.wholeAt.get(seq);
        if (row) yield row;
      }
      after = last;
    }
  }

  /** By its own id, or the root of those with that trace id. */
  find(written: string): TraceFamily | undefined {
    const moment = this.now();
    const row = this.wholeAt.get(this.identified(written.toLowerCase(), moment).at(-1)?.seq ?? 0);
    if (!row) return undefined;
    const detail = detailOf(row);
    const { id, trace_id, parent_id } = detail.trace;
    const children = this.identified(trace_id, moment)
      .map(({ trace }) => trace)
      .filter((other) => other.parent_id === id);
    const [parent] = parent_id === undefined ? [] : this.identified(parent_id, moment);
    return { ...detail, parent: parent?.trace, children: children.slice(0, MOST_RELATIVES) };
  }

  facets(): Record<Facet, string[]> {
    const open = this.now().open.map(({ trace }) => trace);
    const valuesOf = (facet: Facet) => {
      const ended = this.index
        .prepare<[], string>(
          `SELECT ${facet} FROM facets UNION SELECT ${facet === 'scope' ? 'workspace' : facet} FROM facets LIMIT 1000`,
        )
        .pluck()
        .all();
      return [...new Set([...ended, ...open.map((trace) => facetsOf(trace)[facet])])].filter(Boolean).sort();
    };
    const [agent = [], scope = [], authority = [], verdict = [], status = [], reviewer = []] =
      FACETS.map(valuesOf);
    return { agent, scope, authority, verdict, status, reviewer };
  }

  events({ from = 0, to = END, ...whose }: EventFilter, limit: number, before = END): EventPage {
    refuseTeamFacets(whose);
    this.catchUp();
    const seqs = this.seqs(
      'SELECT seq FROM events WHERE seq < ? AND at >= ? AND at < ? ORDER BY seq DESC LIMIT ?',
      before,
      from,
      to,
      limit,
    );
    return { events: this.controlEvents(seqs), next: seqs[limit - 1] };
  }

  gaps(period: Period): Gap[] {
    this.catchUp();
    return gapsAmong(
      this.controlEvents(
        this.seqs("SELECT seq FROM events WHERE type GLOB 'app.*' OR type = 'audit.pruned' ORDER BY seq"),
      ),
      period,
    );
  }

  /** The number of the latest record that tells of an erasure, or 0. */
  lastErasure(): number {
    this.indexer.catchUp();
    const latest = this.index.prepare<[], number | null>(
      "SELECT max(seq) FROM events WHERE type = 'audit.erased'",
    );
    return latest.pluck().get() ?? 0;
  }

  /** Takes the words of these erased records out of the index, and out of its file. */
  forget(seqs: number[]): Promise<void> {
    return this.indexer.forget(this.listed(seqs));
  }

  close(): void {
    this.index.close();
    this.store.close();
  }

  /** The last ended traces that match, newest first. The sieve finds a text, unless it lets too much through. */
  private latest(filter: TraceFilter, through: number, limit: number): number[] {
    const selection = this.select(filter);
    if (!selection.usesSieve) return selection.seqs({ after: 0, through }, 'DESC', limit);

    const found: number[] = [];
    const meetsConditions = selection.testOfConditions();
    let wasted = 0;
    for (const seq of selection.candidates({ after: 0, through })) {
      if (wasted > WASTE.most)
        return [...found, ...selection.seqs({ after: 0, through: seq }, 'DESC', limit - found.length)];
      const trace = meetsConditions(seq) ? this.traces.at(seq) : undefined;
      if (trace && matchesFilter(trace, filter)) found.push(seq);
      else wasted += trace ? WASTE.ofReading : 1;
      if (found.length === limit) break;
    }
    return found;
  }

  /** Brings the filter's tally up to the present, and answers from it and the traces that are open at that moment. */
  private async tallied<T extends Tally, Answer>(
    tallies: LRUCache<string, T>,
    filter: TraceFilter,
    answer: (tally: T, open: Trace[]) => Answer,
  ): Promise<Answer> {
    const keyNow = () => JSON.stringify([filter, prunedMarker(this.store).get()?.seq]);
    const key = keyNow();
    for (const tally = tallies.memo(key); keyNow() === key; await setImmediate()) {
      const { through, open } = this.now(filter);
      const selection = this.select(filter);
      const after = Math.max(tally.through, Math.min(selection.first - 1, through));
      const end =
        after + RECORDS_PER_STEP < Math.min(selection.last, through) ? after + RECORDS_PER_STEP : through;
      tally.add(selection, { after, through: end });
      tally.through = end;
      if (end === through)
        return answer(
          tally,
          open.map(({ trace }) => trace),
        );
    }
    // Retention removed records that had been counted.
    return this.tallied(tallies, filter, answer);
  }

  /** Those that ended come first, in that order, and then the open ones, so a root comes after its children. */
  private identified(id: string, { through, open }: Moment): Listed[] {
    const [column, field] = id.length === 32 ? (['tree', 'trace_id'] as const) : (['id', 'id'] as const);
    const seqs = this.seqs(
      `SELECT seq FROM traces WHERE ${column} = ? AND seq <= ? ORDER BY seq DESC LIMIT ${2 * MOST_RELATIVES}`,
      shortId(id),
      through,
    );
    return [...this.listed(seqs.reverse()), ...open].filter(({ trace }) => trace[field] === id);
  }

  listed(seqs: number[]): Listed[] {
    return seqs.flatMap((seq) => {
      const trace = this.traces.at(seq);
      return trace ? [{ seq, trace }] : [];
    });
  }

  private controlEvents(seqs: number[]): EventPage['events'] {
    return seqs.flatMap((seq) => {
      const event = recordIn(this.wholeAt.get(seq)?.record ?? '');
      return !event || 'trace' in event ? [] : [{ ...event, seq }];
    });
  }

  private seqs(sql: string, ...values: unknown[]): number[] {
    return this.index
      .prepare<unknown[], number>(sql)
      .pluck()
      .all(...values);
  }
}

function refuseTeamFacets(filter: TraceFilter): void {
  const facet = TEAM_FACETS.find((name) => filter[name] !== undefined);
  if (facet) throw new ReinsError('INVALID_PARAMS', `Only a team's hub can filter by ${facet}.`);
}
