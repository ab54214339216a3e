import { type RawBuilder, sql } from 'kysely';
import type { Teammate } from '../../shared/team/roster';
import type { TraceFilter } from '../../shared/trace-filter';
import { splitKey } from '../../shared/trace-key';
import { isId, relativeTo, wordsOf } from '../../main/storage/search/terms';
import type { Db } from '../database/schema';
import { idOf } from './indexing';
import { storable } from './readable';
import { runsIn, runsStartingWith, termOf, termsOfPeriod, unpadded } from './terms';

// Which rows of the index a filter means, and which of them a person may see. Every list, count and export asks here.

/** More runs of one search make it no narrower, only slower. */
const MOST_RUNS = 16;

/** A test of a row, with terms that each row that passes it has: `all` of them, and one of each list in `any`. */
export interface Condition {
  test: RawBuilder<unknown>;
  all?: number[];
  any?: number[][];
}
export type Query = Condition[];

export type Reader = Pick<Teammate, 'id' | 'role'>;

export const readsEverything = ({ role }: Reader) => role === 'admin' || role === 'auditor';

/** Everyone sees their own devices. A reviewer also sees what they decided. */
export function visibleTo(reader: Reader): Query {
  if (readsEverything(reader)) return [];
  if (reader.role === 'member') return [ofPerson(reader.id)];
  const any = [[termOf('person', reader.id), termOf('decider', reader.id)]];
  return [{ test: sql`(person = ${reader.id} OR ${reader.id} = any(deciders))`, any }];
}

export const TRACES: Condition = { test: sql`kind <> 'event'` };
export const ENDED: Condition = { test: sql`kind = 'ended'` };
export const OPEN: Condition = { test: sql`kind = 'open'`, all: [termOf('kind', 'open')] };
export const EVENTS: Condition = { test: sql`kind = 'event'`, all: [termOf('kind', 'event')] };

const ofPerson = (id: string) => having('person', id, (value) => sql`person = ${value}`);
const ofDevice = (id: string) =>
  having(
    'device',
    id,
    (value) => sql`chain = any(array(SELECT id FROM trail_chains WHERE device = ${value}))`,
  );

/** The rows whose id, or whose tree's or session's, is the one in this key. */
export function identified(key: string, ...columns: ('id' | 'tree' | 'session')[]): Query {
  const { id, device, chain } = splitKey(key);
  return [
    having('id', idOf(id), (value) => sql`${value} IN (${sql.join(columns.map((name) => sql.ref(name)))})`),
    ...(device ? [ofDevice(device)] : []),
    ...(chain === undefined ? [] : [{ test: sql`chain = ${chain}` }]),
  ];
}

export async function queryOf(db: Db, filter: TraceFilter): Promise<Query> {
  const { from, to, person, device, session, scope, reviewer, text = '' } = filter;
  const plain = (['agent', 'repository', 'authority', 'verdict', 'status'] as const).flatMap((facet) => {
    const wanted = filter[facet];
    return wanted === undefined ? [] : having(facet, wanted, (value) => sql`${sql.ref(facet)} = ${value}`);
  });
  return [
    ...plain,
    ...(person ? [ofPerson(person)] : []),
    ...(device ? [ofDevice(device)] : []),
    ...(session ? identified(session, 'session') : []),
    ...(scope ? [having('scope', scope, (value) => sql`${value} IN (scope, workspace)`)] : []),
    ...(reviewer ? [having('reviewer', reviewer, (value) => sql`${value} = any(reviewers)`)] : []),
    ...(wordsOf(text).length > 0 ? [await containing(db, text)] : []),
    ...(from === undefined && to === undefined ? [] : [during(from, to)]),
  ];
}

function having(name: string, wanted: string, test: (value: string) => RawBuilder<unknown>): Condition {
  const value = storable(wanted);
  return { test: test(value), all: [termOf(name, value)] };
}

function during(from?: number, to?: number): Condition {
  const [first, end] = [from ?? Number.MIN_SAFE_INTEGER, to ?? Number.MAX_SAFE_INTEGER].map(Math.ceil);
  return { test: sql`at >= ${first} AND at < ${end}`, any: [termsOfPeriod(from, to)] };
}

/** As on a device: every word occurs somewhere, a path may be absolute, and an id finds its traces. */
async function containing(db: Db, text: string): Promise<Condition> {
  const whole = withWords(text);
  if (isId(text)) {
    const id = text.toLowerCase();
    const any = [[termOf('id', id), ...runsIn(id.slice(0, 3))]];
    return { test: sql`(${id} IN (id, tree, session) OR ${whole.test})`, any };
  }
  const relatives = (await rootsIn(db, text)).flatMap((root) => {
    const relative = relativeTo(root, text);
    if (relative === undefined) return [];
    const reading = withWords(relative);
    const test = sql`${root} IN (scope, workspace) AND ${reading.test}`;
    return { ...reading, test, root };
  });
  if (relatives.length === 0) return whole;
  const readings = [whole, ...relatives];
  const shared = readings
    .flatMap(({ all }) => all)
    .filter((run) => readings.every(({ runs }) => runs.has(run)));
  const all = [...new Set(shared)].slice(-MOST_RUNS);
  // A root alone leaves no word to look for, and means all that was done in it.
  const any = whole.all
    .slice(0, 1)
    .map((run) => [run, ...relatives.map(({ root }) => termOf('scope', root))]);
  return {
    test: sql`(${sql.join(
      readings.map(({ test }) => sql`(${test})`),
      sql` OR `,
    )})`,
    ...(all.length > 0 ? { all } : { any }),
  };
}

/** `runs` are all those that a match has, of which the index is asked for some. */
function withWords(text: string): Required<Condition> & { runs: Set<number> } {
  const words = wordsOf(text).map((spellings) => spellings.map(unpadded));
  const isPlain = (spellings: string[]) => spellings.length === 1 && Buffer.byteLength(spellings.join()) > 2;
  const firstRuns = (word: string) =>
    Buffer.byteLength(word) > 2 ? runsIn(word).slice(0, 1) : runsStartingWith(word);
  const plain = words.filter(isPlain).flat();
  const tests = words.map(
    (spellings) =>
      sql`(${sql.join(
        spellings.map((word) => sql`strpos(words, ${word}) > 0`),
        sql` OR `,
      )})`,
  );
  return {
    test: sql.join([sql`true`, ...tests], sql` AND `),
    // The end of a path tells more than its start.
    all: [...new Set(plain.flatMap(coveringRuns))].slice(-MOST_RUNS),
    runs: new Set(plain.flatMap(runsIn)),
    any: words
      .filter((spellings) => !isPlain(spellings))
      .slice(0, 3)
      .map((spellings) => spellings.flatMap(firstRuns)),
  };
}

/** Every other run, which still takes in each byte of the word. The index has half as much to read. */
const coveringRuns = (word: string) =>
  runsIn(word).filter((_, at, { length }) => at % 2 === 0 || at === length - 1);

/** The folders that the text may name. */
async function rootsIn(db: Db, text: string): Promise<string[]> {
  if (!/(^|\s)(\/|[a-z]:)/i.test(text)) return [];
  const rows = await db
    .selectFrom('trail_facets')
    .select('value')
    .distinct()
    .where('facet', '=', 'scope')
    .where(sql<boolean>`strpos(lower(${storable(text)}), lower(value)) > 0`)
    .execute();
  return rows.map(({ value }) => value);
}
