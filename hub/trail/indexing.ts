import type { AuditRecord } from '../../shared/audit';
import type { Trace } from '../../shared/trace';
import { measuresOf } from '../../main/storage/search/measures';
import { facetsOf, textOf } from '../../main/storage/search/terms';
import type { Chain } from './chains';
import { monthOf } from './places';
import { storable } from './readable';
import type { IndexRow } from './tables';
import { runsIn, termOf, termsOfPosition, unpadded } from './terms';

const LONGEST = { id: 100, words: 32_000, waitMs: 1e12, ballots: 100 };
const FACET_COLUMNS = ['agent', 'scope', 'repository', 'authority', 'verdict', 'status'] as const;

export interface Position {
  chain: Pick<Chain, 'id' | 'device' | 'person'>;
  place: number;
  seq: number;
}

export const idOf = (id: string) => storable(id, LONGEST.id);

// Every record passes through here, so its rows are made with few objects on the way.

/** Most of a batch's values are the same from one trace to the next, so a caller with many passes a `term` that remembers. */
export function indexRowOf(
  { chain, place, seq }: Position,
  event: AuditRecord,
  repository?: string,
  term = termOf,
): IndexRow {
  const at = Date.parse('trace' in event ? event.trace.started_at : event.at);
  const kind = 'trace' in event ? (event.type === 'trace.ended' ? 'ended' : 'open') : 'event';
  const { person, device } = chain;
  const terms = termsOfPosition(place, at);
  const row: IndexRow = { month: monthOf(place), place, chain: chain.id, seq, at, kind, person, terms };
  if ('trace' in event) describe(row, event.trace, repository);

  terms.push(term('device', device), term('person', person));
  if (kind !== 'ended') terms.push(term('kind', kind));
  for (const id of row.deciders ?? []) terms.push(term('decider', id));
  for (const id of [row.id, row.tree]) if (id) terms.push(termOf('id', id));
  if (row.session) terms.push(term('id', row.session));
  for (const [facet, value] of facetsIn(row)) terms.push(term(facet, value));
  for (const run of new Set(runsIn(row.words ?? ''))) terms.push(run);
  return row;
}

/** The values by which a trace can be picked from a list. */
export function facetsIn(row: IndexRow): [facet: string, value: string][] {
  const pairs: [string, string][] = [];
  for (const facet of FACET_COLUMNS) if (row[facet]) pairs.push([facet, row[facet]]);
  if (row.workspace && row.workspace !== row.scope) pairs.push(['scope', row.workspace]);
  for (const name of row.reviewers ?? []) if (name) pairs.push(['reviewer', name]);
  return pairs;
}

function describe(row: IndexRow, trace: Trace, repository?: string): void {
  const { agent, scope, authority, verdict, status, reviewer } = facetsOf(trace);
  const { waited, bucket } = measuresOf(trace);
  const ballots = (trace.decision?.ballots ?? trace.ballots)?.slice(0, LONGEST.ballots);
  // A decision of several people is found under each of their names.
  const names = ballots?.length ? ballots.map(({ name }) => name) : reviewer ? [reviewer] : undefined;
  Object.assign(row, {
    id: idOf(trace.id),
    tree: idOf(trace.trace_id),
    parent: trace.parent_id && idOf(trace.parent_id),
    session: trace.session_id && idOf(trace.session_id),
    agent: storable(agent),
    scope: storable(scope),
    workspace: trace.workspace && storable(trace.workspace),
    repository: repository && storable(repository),
    authority: storable(authority, LONGEST.id),
    verdict,
    status,
    reviewers: names?.map((name) => storable(name)),
    deciders: ballots?.map(({ person }) => person),
    waited: Math.min(Math.max(waited, 0), LONGEST.waitMs),
    bucket,
    words: `${storable(unpadded(textOf(trace)).trimEnd(), LONGEST.words)} `,
  } satisfies Partial<IndexRow>);
}
