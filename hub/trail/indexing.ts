import type { AuditRecord } from '../../shared/audit';
import type { Trace } from '../../shared/trace';
import { measuresOf } from '../../main/storage/search/tally';
import { facetsOf, textOf } from '../../main/storage/search/terms';
import type { Chain } from './chains';
import { monthOf } from './places';
import { storable } from './readable';
import type { IndexRow } from './tables';
import { runsIn, termOf, termsOfPosition, unpadded } from './terms';

const LONGEST = { id: 100, words: 32_000, waitMs: 1e12, ballots: 100 };

export interface Position {
  chain: Pick<Chain, 'id' | 'device' | 'person'>;
  place: number;
  seq: number;
}

export const idOf = (id: string) => storable(id, LONGEST.id);

export function indexRowOf(
  { chain, place, seq }: Position,
  event: AuditRecord,
  repository?: string,
): IndexRow {
  const { person, device } = chain;
  const row: IndexRow = {
    ...{ month: monthOf(place), place, chain: chain.id, seq, person, terms: [] },
    ...('trace' in event
      ? { kind: event.type === 'trace.ended' ? 'ended' : 'open', ...columnsOf(event.trace, repository) }
      : { kind: 'event', at: Date.parse(event.at) }),
  };
  const named = [
    ['device', device],
    ['person', person],
    ...(row.kind === 'ended' ? [] : [['kind', row.kind]]),
    ...(row.deciders ?? []).map((id) => ['decider', id]),
    ...[row.id, row.tree, row.session].map((id) => ['id', id]),
    ...facetsIn(row),
  ];
  row.terms = [
    ...new Set([
      ...termsOfPosition(place, row.at),
      ...named.flatMap(([name = '', value]) => (value ? termOf(name, value) : [])),
      ...runsIn(row.words ?? ''),
    ]),
  ];
  return row;
}

/** The values by which a trace can be picked from a list. */
export function facetsIn(row: IndexRow): [facet: string, value: string][] {
  const { agent, scope, workspace, repository, authority, verdict, status, reviewers = [] } = row;
  const pairs: [string, string | undefined][] = [
    ...Object.entries({ agent, scope, repository, authority, verdict, status }),
    ['scope', workspace === scope ? undefined : workspace],
    ...reviewers.map((name): [string, string] => ['reviewer', name]),
  ];
  return pairs.filter((pair): pair is [string, string] => Boolean(pair[1]));
}

export const wordsIn = (trace: Trace) => `${storable(unpadded(textOf(trace)).trimEnd(), LONGEST.words)} `;

function columnsOf(trace: Trace, repository?: string) {
  const { agent, scope, authority, verdict, status, reviewer } = facetsOf(trace);
  const { waited, bucket } = measuresOf(trace);
  const ballots = (trace.decision?.ballots ?? trace.ballots)?.slice(0, LONGEST.ballots);
  // A decision of several people is found under each of their names.
  const names = ballots?.length ? ballots.map(({ name }) => name) : reviewer ? [reviewer] : undefined;
  return {
    at: Date.parse(trace.started_at),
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
    words: wordsIn(trace),
  };
}
