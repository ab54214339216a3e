import { join } from 'node:path';
import type { AuditRecord } from '../../../shared/audit';
import { HOUR } from '../../../shared/limits';
import type { Trace } from '../../../shared/trace';
import { prunedMarker } from '../chain/anchor';
import type { EventRow, Head } from '../chain/chain';
import { lastSeq, parseRecord, rowsAfter } from '../chain/records';
import { type Db, openPrivate } from '../database';
import { facetsOf, facetTerm, textOf } from './terms';

const TABLES = {
  cursor: 'TABLE cursor (seq INTEGER, link TEXT)',
  // Few combinations of agent, scope, verdict and so on occur, so any filter is a short list of these.
  facets:
    'TABLE facets (id INTEGER PRIMARY KEY, agent, scope, authority, verdict, status, reviewer, workspace, UNIQUE (agent, scope, authority, verdict, status, reviewer, workspace))',
  // Ids are cut to their first 48 bits, and checked against the record.
  traces:
    'TABLE traces (seq INTEGER PRIMARY KEY, at INTEGER, facet INTEGER, id INTEGER, tree INTEGER, session INTEGER)',
  words:
    "VIRTUAL TABLE words USING fts5(text, tokenize = 'trigram case_sensitive 1', content = '', contentless_delete = 1)",
  events: 'TABLE events (seq INTEGER PRIMARY KEY, at INTEGER, type TEXT)',
  hours:
    'TABLE hours (hour INTEGER PRIMARY KEY, first INTEGER, last INTEGER, traces, refusals, asked, waited)',
  durations:
    'TABLE durations (hour INTEGER, authority TEXT, bucket INTEGER, traces, PRIMARY KEY (hour, authority, bucket)) WITHOUT ROWID',
};
const INDEXES = `
  CREATE INDEX by_facet ON traces (facet, seq, at);
  CREATE INDEX by_session ON traces (session);
  CREATE INDEX by_id ON traces (id);
  CREATE INDEX by_tree ON traces (tree);
  CREATE INDEX by_type ON events (type);`;
/** An index of another layout is simply built again. */
const LAYOUT = 2;
const ROWS_PER_COMMIT = 20_000;

export const shortId = (id: string) => parseInt(id.slice(0, 12), 16) || 0;
export const hourOf = (ms: number) => Math.floor(ms / HOUR);

/** Durations are counted in steps of a quarter of a doubling. */
export const bucketOf = (ms: number) => Math.round(4 * Math.log2(Math.max(ms, 0.01)));
export const durationOf = (bucket: number) => 2 ** (bucket / 4);

/** Derives `index.db` from the chain, off the gate's path. It is a finding aid and no evidence, and can be deleted. */
export class Indexer {
  readonly db: Db;

  constructor(
    private readonly store: Db,
    folder: string,
  ) {
    this.db = openPrivate(join(folder, 'index.db'), { timeout: 60_000 });
    this.db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000');
    if (!this.fitsStore()) this.db.transaction(() => this.fitsStore() || this.reset()).immediate();
  }

  catchUp(): void {
    const target = lastSeq(this.store);
    let more = true;
    while (more && this.cursor().seq < target) more = this.db.transaction(() => this.addSome()).immediate();
    this.dropPruned();
  }

  private cursor(): Head {
    return this.db.prepare<[], Head>('SELECT * FROM cursor').get() ?? { seq: 0, link: '' };
  }

  private fitsStore(): boolean {
    if (this.db.pragma('user_version', { simple: true }) !== LAYOUT) return false;
    const { seq, link } = this.cursor();
    const stored = this.store
      .prepare<[number], string>('SELECT link FROM events WHERE seq = ?')
      .pluck()
      .get(seq);
    return seq <= (prunedMarker(this.store).get()?.seq ?? 0) || stored === link;
  }

  private reset(): void {
    for (const [name, table] of Object.entries(TABLES))
      this.db.exec(`DROP TABLE IF EXISTS ${name}; CREATE ${table}`);
    this.db.exec(`${INDEXES} INSERT INTO cursor VALUES (0, ''); PRAGMA user_version = ${LAYOUT}`);
  }

  private addSome(): boolean {
    const add = this.adder();
    let last: EventRow | undefined;
    let count = 0;
    for (last of rowsAfter(this.store, this.cursor().seq, { content: false })) {
      try {
        add(last.seq, parseRecord(last.record));
      } catch (error) {
        // A record that has been tampered with cannot be listed. Verifying names it.
        if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
      }
      if (++count === ROWS_PER_COMMIT) break;
    }
    if (last) this.db.prepare('UPDATE cursor SET seq = ?, link = ?').run(last.seq, last.link);
    return last !== undefined;
  }

  private adder(): (seq: number, record: AuditRecord) => void {
    const prepare = (sql: string) => this.db.prepare(sql);
    const addEvent = prepare('INSERT INTO events VALUES (?, ?, ?)');
    const addTrace = prepare('INSERT INTO traces VALUES (?, ?, ?, ?, ?, ?)');
    const addWords = prepare('INSERT INTO words (rowid, text) VALUES (?, ?)');
    const addHour = prepare(`
      INSERT INTO hours VALUES (@hour, @seq, @seq, 1, @refusals, @asked, @waited) ON CONFLICT DO UPDATE
      SET last = @seq, traces = traces + 1, refusals = refusals + @refusals, asked = asked + @asked, waited = waited + @waited`);
    const addDuration = prepare(
      'INSERT INTO durations VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET traces = traces + 1',
    );
    const facetOf = this.facetFinder();

    return (seq, record) => {
      if (!('trace' in record)) {
        if (record.type !== 'audit.checkpoint') addEvent.run(seq, Date.parse(record.at), record.type);
      } else if (record.type === 'trace.ended') {
        const { trace } = record;
        const [at, facet, text] = [Date.parse(trace.started_at), facetOf(trace), textOf(trace)];
        const refusals = Number(trace.status === 'denied');
        addTrace.run(
          seq,
          at,
          facet,
          shortId(trace.id),
          shortId(trace.trace_id),
          trace.session_id && shortId(trace.session_id),
        );
        addWords.run(BigInt(seq), text + facetTerm(facet));
        addHour.run({
          hour: hourOf(at),
          seq,
          refusals,
          asked: Number(trace.waited_ms > 0),
          waited: trace.waited_ms,
        });
        if (!refusals) addDuration.run(hourOf(at), facetsOf(trace).authority, bucketOf(trace.duration_ms));
      }
    };
  }

  private facetFinder(): (trace: Trace) => number {
    const known = new Map<string, number>();
    const upsert = this.db
      .prepare<string[], number>(
        'INSERT INTO facets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET agent = agent RETURNING id',
      )
      .pluck();
    return (trace) => {
      const values = [...Object.values(facetsOf(trace)), trace.workspace ?? ''];
      const key = values.join('\0');
      const id = known.get(key) ?? upsert.get(...values) ?? 0;
      known.set(key, id);
      return id;
    };
  }

  private dropPruned(): void {
    const through = prunedMarker(this.store).get()?.seq ?? 0;
    const any = this.db.prepare(
      'SELECT 1 FROM traces WHERE seq <= @through UNION ALL SELECT 1 FROM events WHERE seq <= @through',
    );
    if (!any.get({ through })) return;
    const statements = [
      'DELETE FROM words WHERE rowid IN (SELECT seq FROM traces WHERE seq <= ?)',
      'DELETE FROM traces WHERE seq <= ?',
      'DELETE FROM events WHERE seq <= ?',
      'DELETE FROM durations WHERE hour IN (SELECT hour FROM hours WHERE last <= ?)',
      'DELETE FROM hours WHERE last <= ?',
    ];
    this.db.transaction(() => statements.forEach((sql) => this.db.prepare(sql).run(through))).immediate();
  }
}
