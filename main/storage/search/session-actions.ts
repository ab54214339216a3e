import { ACTIONS, isActionName } from '../../../shared/actions';
import { clip } from '../../../shared/clip';
import type { SessionAction, SessionActions, Tally } from '../../../shared/console/session-page';
import type { Trace } from '../../../shared/trace';
import { traceOf } from '../chain/records';
import { shortId } from './indexer';
import type { TrailSearch } from './trail-search';

const ACTIONS_AT_ONCE = 2000;
const LONGEST_PROBLEM = 300;

/** A session's actions that ended after the record `after`. */
export function actionsOf(trail: TrailSearch, session: string, after: number): SessionActions {
  trail.catchUp();
  const seqs = trail.index
    .prepare<[number, number], number>(
      `SELECT seq FROM traces WHERE session = ? AND seq > ? ORDER BY seq LIMIT ${ACTIONS_AT_ONCE}`,
    )
    .pluck()
    .all(shortId(session), after);
  const recordAt = trail.store.prepare<[number], string>('SELECT record FROM events WHERE seq = ?').pluck();
  const traces = seqs.flatMap((seq) => recordAt.get(seq) ?? []).map(traceOf);
  return {
    ended: traces.filter(({ session_id }) => session_id === session).map(actionOf),
    through: seqs.at(-1) ?? after,
    more: seqs.length === ACTIONS_AT_ONCE,
  };
}

/** Of the actions that have ended. */
export function talliesOf(trail: TrailSearch, sessions: string[]): Tally[] {
  trail.catchUp();
  const count = trail.index.prepare<[number], Tally>(`
    SELECT count(*) AS actions, total(status = 'denied') AS denied
    FROM traces CROSS JOIN facets ON facets.id = facet WHERE session = ?`);
  return sessions.flatMap((session) => count.all(shortId(session)));
}

export function actionOf(trace: Trace): SessionAction {
  const { id, summary, status, turn, description, subagent, decision, effects, message } = trace;
  const isRefused = decision?.outcome === 'denied';
  return {
    ...{ id, summary, status, turn, description, subagent },
    at: Date.parse(trace.started_at),
    from: trace.agent_id === undefined ? 'person' : isInner(trace) ? 'inner' : 'agent',
    onlyReads: onlyReads(trace),
    files: effects?.files.length ?? 0,
    commits: effects?.commits,
    place: trace.session.split(' / ')[1],
    decision: decision && {
      outcome: decision.outcome,
      reviewer: decision.reviewer,
      comment: decision.comment,
    },
    problem: message === undefined || isRefused ? undefined : clip(message, LONGEST_PROBLEM),
  };
}

const isInner = ({ parent_id }: Trace) => parent_id !== undefined;

function onlyReads({ action, parts, effects }: Trace): boolean {
  if (effects?.files.length) return false;
  if (parts?.length) return parts.every(({ kind }) => kind === 'read');
  return isActionName(action) && ACTIONS[action].effect === 'read';
}
