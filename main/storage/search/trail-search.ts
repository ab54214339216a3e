import type { Statement } from 'better-sqlite3';
import type { Gap } from '../../../shared/audit';
import type { EventPage, Overview, TraceFamily, TracePage } from '../../../shared/console/traces';
import type { Trace } from '../../../shared/trace';
import { type Facet, FACETS, type TraceFilter } from '../../../shared/trace-filter';
import type { EventRow } from '../chain/chain';
import { detailOf, parseRecord, traceOf } from '../chain/records';
import { type Db, readStore } from '../database';
import { gapsAmong } from './gaps';
import { hourOf, Indexer, shortId } from './indexer';
import { overviewOf } from './overview';
import { isId, matchesFilter, queryOf, wordsOf } from './terms';

const END = Number.MAX_SAFE_INTEGER;
const MOST_RELATIVES = 1000;
const BATCH = 5000;

type Period = Pick<TraceFilter, 'from' | 'to'>;

/** The audit trail of one data folder, for reading. The index finds records; what is shown comes from the chain. */
export class TrailSearch {
  readonly store: Db;
  private readonly indexer: Indexer;
  readonly index: Db;
  private readonly recordAt: Statement<[number], EventRow>;
  private readonly wholeAt: Statement<[number], EventRow>;

  constructor(folder: string) {
    this.store = readStore(folder);
    this.indexer = new Indexer(this.store, folder);
    this.index = this.indexer.db;
    this.recordAt = this.store.prepare('SELECT seq, link, record FROM events WHERE seq = ?');
    this.wholeAt = this.store.prepare('SELECT * FROM events WHERE seq = ?');
  }

  catchUp(): void {
    this.indexer.catchUp();
  }

  page(filter: TraceFilter, limit: number, before = END): TracePage {
    this.catchUp();
    const seqs = this.select(filter, { after: 0, before, order: 'DESC', limit });
    return { traces: this.rows(seqs).map(({ record }) => traceOf(record)), next: seqs[limit - 1] };
  }

  /** Oldest first, up to the record `through`. */
  *matching(filter: TraceFilter, through: number, withEvents: boolean): Generator<EventRow> {
    this.catchUp();
    const { from = 0, to = END } = filter;
    const events = 'SELECT seq FROM events WHERE seq > ? AND seq <= ? AND at >= ? AND at < ?';
    for (let after = 0; after < through;) {
      const traces = this.select(filter, { after, before: through + 1, order: 'ASC', limit: BATCH });
      const last = traces[BATCH - 1] ?? through;
      const seqs = [...traces, ...(withEvents ? this.seqs(events, after, last, from, to) : [])].sort(
        (a, b) => a - b,
      );
      for (const seq of seqs) {
        const row = this.wholeAt.get(seq);
        if (row) yield row;
      }
      after = last;
    }
  }

  /** By its own id, or the root of those with that trace id. */
  find(id: string): TraceFamily | undefined {
    this.catchUp();
    const row = this.wholeAt.get(this.identified(id).at(-1)?.seq ?? 0);
    if (!row) return undefined;
    const detail = detailOf(row);
    return { ...detail, ...this.relativesOf(detail.trace) };
  }

  relativesOf({ id, trace_id, parent_id }: Trace): Pick<TraceFamily, 'parent' | 'children'> {
    this.catchUp();
    const children = this.identified(trace_id)
      .map(({ record }) => traceOf(record))
      .filter((other) => other.parent_id === id);
    const [parent] = parent_id === undefined ? [] : this.identified(parent_id);
    return { parent: parent && traceOf(parent.record), children: children.slice(0, MOST_RELATIVES) };
  }

  facets(): Record<Facet, string[]> {
    this.catchUp();
    const valuesOf = (facet: Facet) =>
      this.index
        .prepare<[], string>(
          `SELECT ${facet} FROM facets ${facet === 'scope' ? 'UNION SELECT workspace FROM facets' : ''} EXCEPT SELECT '' ORDER BY 1 LIMIT 1000`,
        )
        .pluck()
        .all();
    const [agent = [], scope = [], authority = [], verdict = [], status = [], reviewer = []] =
      FACETS.map(valuesOf);
    return { agent, scope, authority, verdict, status, reviewer };
  }

  events({ from = 0, to = END }: Period, limit: number, before = END): EventPage {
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

  overview(period: Period): Overview {
    const gaps = this.gaps(period);
    return { ...overviewOf(this.index, period), gaps };
  }

  close(): void {
    this.index.close();
    this.store.close();
  }

  private select(
    filter: TraceFilter,
    range: { after: number; before: number; order: 'ASC' | 'DESC'; limit: number },
  ): number[] {
    const { from = 0, to = END, text = '', session } = filter;
    if (isId(text)) {
      const found = this.identified(text).filter(
        ({ seq, record }) =>
          seq > range.after && seq < range.before && matchesFilter(traceOf(record), filter),
      );
      return (range.order === 'DESC' ? found.reverse() : found).slice(0, range.limit).map(({ seq }) => seq);
    }

    const facets = this.facetIds(filter);
    const hours = this.index
      .prepare<[number, number], { first: number | null; last: number }>(
        'SELECT min(first) AS first, max(last) AS last FROM hours WHERE hour BETWEEN ? AND ?',
      )
      .get(hourOf(from), hourOf(to));
    const ofSession = session === undefined ? undefined : this.spanOf(session);
    if (facets?.length === 0 || !hours?.first || (session !== undefined && !ofSession)) return [];

    const searching = wordsOf(text).length > 0;
    const [source, seq, values] = searching
      ? [
          'words CROSS JOIN traces ON seq = words.rowid WHERE words MATCH ? AND',
          'words.rowid',
          [queryOf(text, facets)],
        ]
      : [
          facets
            ? `traces INDEXED BY ${ofSession ? 'by_session' : 'by_facet'} WHERE facet IN (${facets.join()}) AND`
            : 'traces WHERE',
          'seq',
          [],
        ];
    // As integers: FTS5 takes no bound on its rowid from a floating-point number.
    const bounds = [
      Math.max(range.after + 1, hours.first, ofSession?.first ?? 0),
      Math.min(range.before - 1, hours.last, ofSession?.last ?? END),
    ].map(BigInt);
    const inSession = ofSession ? `session = ${ofSession.id} AND` : '';
    const sql = `SELECT seq FROM ${source} ${inSession} ${seq} BETWEEN ? AND ? AND at >= ? AND at < ? ORDER BY ${seq} ${range.order} LIMIT ?`;
    return this.seqs(sql, ...values, ...bounds, from, to, range.limit);
  }

  /** Where a session's traces lie. Undefined if it has none. */
  private spanOf(session: string): { id: number; first: number; last: number } | undefined {
    const id = shortId(session);
    const [first, last] = ['ASC', 'DESC'].flatMap((order) =>
      this.seqs(`SELECT seq FROM traces WHERE session = ? ORDER BY seq ${order} LIMIT 1`, id),
    );
    if (first === undefined || last === undefined) return undefined;
    return this.rows([last]).some(({ record }) => traceOf(record).session_id === session)
      ? { id, first, last }
      : undefined;
  }

  /** Undefined when the filter names no facet. */
  private facetIds(filter: TraceFilter): number[] | undefined {
    const named = FACETS.filter((facet) => filter[facet] !== undefined);
    if (named.length === 0) return undefined;
    return this.seqs(
      `SELECT id FROM facets WHERE ${named.map((facet) => `? IN (${facet === 'scope' ? 'scope, workspace' : facet})`).join(' AND ')}`,
      ...named.map((facet) => filter[facet]),
    );
  }

  /** In the order in which they ended, so a root comes after its children. */
  private identified(id: string): EventRow[] {
    const [column, field] = id.length === 32 ? (['tree', 'trace_id'] as const) : (['id', 'id'] as const);
    const seqs = this.seqs(
      `SELECT seq FROM traces WHERE ${column} = ? ORDER BY seq DESC LIMIT ${2 * MOST_RELATIVES}`,
      shortId(id),
    );
    return this.rows(seqs.reverse()).filter(({ record }) => traceOf(record)[field] === id);
  }

  private controlEvents(seqs: number[]): EventPage['events'] {
    return this.rows(seqs).flatMap(({ seq, record }) => {
      const event = parseRecord(record);
      return 'trace' in event ? [] : [{ ...event, seq }];
    });
  }

  private seqs(sql: string, ...values: unknown[]): number[] {
    return this.index
      .prepare<unknown[], number>(sql)
      .pluck()
      .all(...values);
  }

  /** Content can be megabytes, so it is read only where it is wanted. */
  private rows(seqs: number[]): EventRow[] {
    return seqs.flatMap((seq) => this.recordAt.get(seq) ?? []);
  }
}
