import { join } from 'node:path';
import type { AuditRecord } from '../../../shared/audit';
import type { Trace } from '../../../shared/trace';
import { prunedMarker } from '../chain/anchor';
import type { EventRow, Head } from '../chain/chain';
import { emptyLog } from '../chain/erasure';
import { lastSeq, ListedTraces, parseRecord, rowsAfter } from '../chain/records';
import { type Db, openPrivate } from '../database';
import { hourOf, shortId } from './keys';
import { measuresOf } from './measures';
import { BLOCK, blockOf, Sieve } from './sieve';
import { facetsOf, facetTerm, marksOf, textOf } from './terms';

const TABLES = {
  cursor: 'TABLE cursor (seq INTEGER, link TEXT)',
  // Few combinations of agent, scope, verdict and so on occur, so any filter is a short list of these.
  // `traces` counts those that were pruned too, since it only guides how a search is made.
  facets:
    'TABLE facets (id INTEGER PRIMARY KEY, agent, scope, authority, verdict, status, reviewer, workspace, traces, UNIQUE (agent, scope, authority, verdict, status, reviewer, workspace))',
  // The columns from `authority` on are what the overview counts.
  traces:
    'TABLE traces (seq INTEGER PRIMARY KEY, at INTEGER, facet INTEGER, id INTEGER, tree INTEGER, session INTEGER, authority, refused, waited, bucket)',
  words:
    "VIRTUAL TABLE words USING fts5(text, tokenize = 'trigram case_sensitive 1', content = '', contentless_delete = 1)",
  sieve: 'TABLE sieve (id INTEGER PRIMARY KEY, places BLOB)',
  loose: 'TABLE loose (seq INTEGER PRIMARY KEY, texts TEXT)',
  events: 'TABLE events (seq INTEGER PRIMARY KEY, at INTEGER, type TEXT)',
  // Where in the chain the traces that started in each hour lie.
  hours: 'TABLE hours (hour INTEGER PRIMARY KEY, first INTEGER, last INTEGER)',
};
const INDEXES = `
  CREATE INDEX by_facet ON traces (facet, seq, at);
  CREATE INDEX by_session ON traces (session);
  CREATE INDEX by_id ON traces (id);
  CREATE INDEX by_tree ON traces (tree);
  CREATE INDEX by_type ON events (type);`;
/** An index of another layout is simply built again. */
const LAYOUT = 8;
const ROWS_PER_COMMIT = 20_000;

/** Derives `index.db` from the chain, off the gate's path. It is a finding aid and no evidence, and can be deleted. */
export class Indexer {
  readonly db: Db;
  readonly sieve: Sieve;

  constructor(
    private readonly store: Db,
    folder: string,
  ) {
    this.db = openPrivate(join(folder, 'index.db'), { timeout: 60_000 });
    this.db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000');
    if (!this.fitsStore()) this.db.transaction(() => this.fitsStore() || this.reset()).immediate();
    this.sieve = new Sieve(this.db);
  }

  catchUp(): void {
    const target = lastSeq(this.store);
    let more = true;
    while (more && this.cursor().seq < target) more = this.db.transaction(() => this.addSome()).immediate();
    this.dropPruned();
  }

  /** A text index only marks what is deleted, so it is merged and its file is written anew. */
  async forget(erased: { seq: number; trace: Trace }[]): Promise<void> {
    this.catchUp();
    const facetAt = this.db.prepare<[number], number>('SELECT facet FROM traces WHERE seq = ?').pluck();
    const replace = this.db.prepare('REPLACE INTO words (rowid, text) VALUES (?, ?)');
    for (const { seq, trace } of erased) {
      const facet = facetAt.get(seq);
      if (facet !== undefined) replace.run(BigInt(seq), textOf(trace) + facetTerm(facet));
    }
    for (const block of new Set(erased.map(({ seq }) => blockOf(seq))))
      this.db.transaction(() => this.siftAgain(block)).immediate();
    this.db.exec("INSERT INTO words (words) VALUES ('optimize'); VACUUM");
    await emptyLog(this.db);
  }

  private cursor(): Head {
    return this.db.prepare<[], Head>('SELECT * FROM cursor').get() ?? { seq: 0, link: '' };
  }

  /** For a block of which some records have been erased or pruned. */
  private siftAgain(block: number): void {
    const traces = new ListedTraces(this.store);
    const seqs = this.db.prepare<[number, number], number>(
      'SELECT seq FROM traces WHERE seq >= ? AND seq < ?',
    );
    this.sieve.drop(block, block);
    for (const seq of seqs.pluck().all(block * BLOCK, (block + 1) * BLOCK)) {
      unlessDamaged(() => {
        const trace = traces.at(seq);
        if (trace) this.sieve.add(seq, [textOf(trace), ...marksOf(trace)]);
      });
    }
    this.sieve.sealBefore(blockOf(this.cursor().seq));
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
    for (const row of rowsAfter(this.store, this.cursor().seq, { content: false })) {
      unlessDamaged(() => add(row.seq, parseRecord(row.record)));
      last = row;
      if (++count === ROWS_PER_COMMIT) break;
    }
    if (!last) return false;
    this.db.prepare('UPDATE cursor SET seq = ?, link = ?').run(last.seq, last.link);
    this.sieve.sealBefore(blockOf(last.seq));
    return true;
  }

  private adder(): (seq: number, record: AuditRecord) => void {
    const prepare = (sql: string) => this.db.prepare(sql);
    const addEvent = prepare('INSERT INTO events VALUES (?, ?, ?)');
    const addTrace = prepare('INSERT INTO traces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
    const addWords = prepare('INSERT INTO words (rowid, text) VALUES (?, ?)');
    const addHour = prepare(
      'INSERT INTO hours VALUES (@hour, @seq, @seq) ON CONFLICT DO UPDATE SET last = @seq',
    );
    const countFacet = this.db
      .prepare<string[], number>(
        'INSERT INTO facets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET traces = traces + 1 RETURNING id',
      )
      .pluck();

    return (seq, record) => {
      if (!('trace' in record)) {
        if (record.type !== 'audit.checkpoint') addEvent.run(seq, Date.parse(record.at), record.type);
      } else if (record.type === 'trace.ended') {
        const { trace } = record;
        const [at, facets, text] = [Date.parse(trace.started_at), facetsOf(trace), textOf(trace)];
        const facet = countFacet.get(...Object.values(facets), trace.workspace ?? '') ?? 0;
        const [id, tree, session] = [trace.id, trace.trace_id, trace.session_id].map(
          (id) => id && shortId(id),
        );
        const { refused, waited, bucket } = measuresOf(trace);
        addTrace.run(seq, at, facet, id, tree, session, facets.authority, refused, waited, bucket);
        addWords.run(BigInt(seq), text + facetTerm(facet));
        this.sieve.add(seq, [text, ...marksOf(trace)]);
        addHour.run({ hour: hourOf(at), seq });
      }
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
      'DELETE FROM hours WHERE last <= ?',
    ];
    this.db
      .transaction(() => {
        for (const sql of statements) this.db.prepare(sql).run(through);
        this.sieve.drop(0, blockOf(through));
        this.siftAgain(blockOf(through));
      })
      .immediate();
  }
}

/** A record that has been tampered with cannot be listed. Verifying names it. */
function unlessDamaged(index: () => void): void {
  try {
    index();
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
  }
}
