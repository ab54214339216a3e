import type { Trace } from '../../../shared/trace';
import { FACETS, type TraceFilter } from '../../../shared/trace-filter';
import type { Db } from '../database';
import type { Indexer } from './indexer';
import { hourOf, shortId } from './keys';
import {
  facetsOf,
  hasWords,
  isId,
  markOf,
  queryOf,
  type Reading,
  relativeTo,
  textOf,
  wordsOf,
} from './terms';

// Which traces a filter means. Every list, count and export asks here, and a property test holds the two forms together.

const END = Number.MAX_SAFE_INTEGER;
/** The text index skips ahead by facets that hold less than this share of all traces. By more, that costs more than it saves. */
const NARROW_SHARE = 0.1;

/** The meaning of a filter, for one trace. It is applied to those that have not ended, which the index does not hold. */
export function matchesFilter(trace: Trace, filter: TraceFilter): boolean {
  const { from = -END, to = END, text = '', session } = filter;
  const [at, facets] = [Date.parse(trace.started_at), facetsOf(trace)];
  const roots = [trace.scope, trace.workspace ?? ''];
  const readings = [text, ...roots.flatMap((root) => relativeTo(root, text) ?? [])];
  return (
    at >= from &&
    at < to &&
    (session === undefined || session === trace.session_id) &&
    FACETS.every((facet) => {
      const wanted = filter[facet];
      return wanted === undefined || (facet === 'scope' ? roots : [facets[facet]]).includes(wanted);
    }) &&
    ([trace.id, trace.trace_id, trace.session_id].includes(text.toLowerCase()) ||
      readings.some((reading) => hasWords(textOf(trace), reading)))
  );
}

/** The records after one, up to and with another. */
export interface Stretch {
  after: number;
  through: number;
}

/** The same meaning, put to the index of ended traces. It holds for the index as it is now. */
export class Selection {
  private readonly index: Db;
  /** What follows `FROM`, ending with a condition. */
  private readonly source: string;
  /** The column of record numbers that the source can be read in the order of. */
  private readonly seq: string = 'seq';
  private readonly values: Record<string, unknown>;
  /** All conditions but the text. */
  private readonly conditions: string;
  /** Each trace that it means has all the texts of one of these in the sieve. Undefined where the sieve is no help. */
  private readonly choices?: string[][];
  /** Where in the chain its traces can lie. */
  readonly first: number;
  readonly last: number;

  constructor(
    private readonly indexer: Indexer,
    private readonly filter: TraceFilter,
  ) {
    this.index = indexer.db;
    const { from = -END, to = END, text = '', session } = filter;
    const facets = FACETS.some((facet) => filter[facet] !== undefined) ? this.facetIds() : undefined;
    this.values = { from, to, session: session && shortId(session), id: shortId(text.toLowerCase()) };
    const conditions = [
      'at >= @from AND at < @to',
      ...(session ? ['session = @session'] : []),
      ...(facets ? [`facet IN (${facets.join()})`] : []),
    ].join(' AND ');
    this.conditions = conditions;

    const spans = [
      this.span(
        'min(first), max(last) FROM hours WHERE hour BETWEEN ? AND ?',
        hourOf(from),
        hourOf(Math.ceil(to) - 1),
      ),
      ...(session ? [this.spanOfSession(shortId(session))] : []),
    ];
    this.first = Math.max(...spans.map(([first]) => first ?? END));
    this.last = facets?.length === 0 ? 0 : Math.min(...spans.map(([, last]) => last ?? 0));

    if (wordsOf(text).length === 0) {
      const order = session ? 'INDEXED BY by_session' : facets ? 'INDEXED BY by_facet' : '';
      this.source = `traces ${order} WHERE ${conditions}`;
      return;
    }
    const readings = [
      { text, facets: facets && this.areNarrow(facets) ? facets : undefined },
      ...this.readingsInRoots(text),
    ];
    this.values.words = queryOf(readings);
    if (isId(text)) {
      this.source = `traces NOT INDEXED WHERE ${conditions} AND seq IN (
        SELECT seq FROM traces WHERE id = @id OR tree = @id OR session = @id
        UNION ALL SELECT rowid FROM words WHERE words MATCH @words)`;
    } else {
      this.source = `words CROSS JOIN traces ON seq = words.rowid WHERE words MATCH @words AND ${conditions}`;
      this.seq = 'words.rowid';
      this.choices = choicesOf(filter, readings);
    }
  }

  get usesSieve(): boolean {
    return this.choices !== undefined;
  }

  /** The records that may match, newest first. */
  candidates({ after, through }: Stretch): Generator<number> {
    const [first, last] = [Math.max(after + 1, this.first), Math.min(through, this.last)];
    return this.indexer.sieve.candidates(this.choices ?? [], first, last);
  }

  seqs(stretch: Stretch, order: 'ASC' | 'DESC', limit: number): number[] {
    const ending = `ORDER BY ${this.seq} ${order} LIMIT ${limit}`;
    return this.rows<{ seq: number }>('seq', stretch, ending).map(({ seq }) => seq);
  }

  rows<Row>(columns: string, { after, through }: Stretch, ending = ''): Row[] {
    const [first, last] = [Math.max(after + 1, this.first), Math.min(through, this.last)];
    if (first > last) return [];
    // The text index heeds no bound until it has found a match, so it would read all of a trail that has none.
    if (this.usesSieve && this.candidates({ after, through }).next().done) return [];
    const sql = `SELECT ${columns} FROM ${this.source} AND ${this.seq} BETWEEN @first AND @last ${ending}`;
    // FTS5 takes no bound on its rowid from a floating-point number.
    return this.index
      .prepare<[object], Row>(sql)
      .all({ ...this.values, first: BigInt(first), last: BigInt(last) });
  }

  /** Gives a test of whether a record is an ended trace that meets all conditions but the text. */
  testOfConditions(): (seq: number) => boolean {
    const select = this.index.prepare(`SELECT 1 FROM traces WHERE seq = ? AND ${this.conditions}`);
    return (seq) => select.get(seq, this.values) !== undefined;
  }

  private areNarrow(facets: number[]): boolean {
    const share = this.index
      .prepare<[], number>(`SELECT total(traces * (id IN (${facets.join()}))) / total(traces) FROM facets`)
      .pluck()
      .get();
    return (share ?? 0) < NARROW_SHARE;
  }

  /** Traces name files relative to where they worked, so an absolute path is also looked for in that form. */
  private readingsInRoots(text: string): Reading[] {
    const roots = this.index
      .prepare<[], string>('SELECT scope FROM facets UNION SELECT workspace FROM facets')
      .pluck()
      .all();
    return roots.flatMap((root) => {
      const relative = relativeTo(root, text);
      return relative === undefined ? [] : [{ text: relative, root, facets: this.facetIds(root) }];
    });
  }

  private facetIds(root?: string): number[] {
    const wanted = [...FACETS.map((facet) => [facet, this.filter[facet]]), ['scope', root]].filter(
      ([, value]) => value !== undefined,
    );
    const conditions = wanted.map(([facet]) => `? IN (${facet === 'scope' ? 'scope, workspace' : facet})`);
    return this.index
      .prepare<unknown[], number>(`SELECT id FROM facets WHERE ${conditions.join(' AND ')}`)
      .pluck()
      .all(...wanted.map(([, value]) => value));
  }

  private spanOfSession(id: number): (number | null)[] {
    const edge = (which: string) => `(SELECT ${which}(seq) FROM traces WHERE session = ?)`;
    return this.span(`${edge('min')}, ${edge('max')}`, id, id);
  }

  private span(select: string, ...values: number[]): (number | null)[] {
    return (
      this.index
        .prepare<number[], (number | null)[]>(`SELECT ${select}`)
        .raw()
        .get(...values) ?? []
    );
  }
}

function choicesOf(filter: TraceFilter, readings: Reading[]): string[][] | undefined {
  // A word with two spellings may occur in either.
  const wordsIn = (text: string) =>
    wordsOf(text).flatMap((spellings) => (spellings.length === 1 ? spellings : []));
  if (wordsIn(filter.text ?? '').length === 0) return undefined;
  const marks = [...FACETS, 'session' as const].flatMap((name) =>
    filter[name] === undefined ? [] : markOf(name, filter[name]),
  );
  return readings.map(({ text, root }) => [
    ...(root ? [markOf('scope', root)] : []),
    ...marks,
    ...wordsIn(text),
  ]);
}
