import { ACTIONS, isActionName } from '../../../shared/actions';
import { countFiles } from '../../../shared/changed-paths';
import { clip } from '../../../shared/clip';
import type { SessionAction, SessionActions, Tally } from '../../../shared/console/session-page';
import type { Trace } from '../../../shared/trace';
import type { TrailSearch } from './trail-search';

export const ACTIONS_AT_ONCE = 2000;
const LONGEST_PROBLEM = 300;

/** A session's actions that ended after the record `after`, and those that are open. */
export function actionsOf(
  trail: TrailSearch,
  session: string,
  after: number,
): SessionActions & { open: SessionAction[] } {
  const { through, open } = trail.now({ session });
  const seqs = trail.select({ session }).seqs({ after, through }, 'ASC', ACTIONS_AT_ONCE);
  return {
    ended: trail.listed(seqs).map(({ trace }) => actionOf(trace)),
    open: open.map(({ trace }) => actionOf(trace)),
    through: seqs.at(-1) ?? after,
    erasure: trail.lastErasure(),
    more: seqs.length === ACTIONS_AT_ONCE,
  };
}

export function talliesOf(trail: TrailSearch, sessions: string[]): Tally[] {
  const { through, open } = trail.now();
  return sessions.map((session) => {
    const [{ actions, denied } = { actions: 0, denied: 0 }] = trail
      .select({ session })
      .rows<Tally>('count(*) AS actions, total(refused) AS denied', { after: 0, through });
    return { actions: actions + open.filter(({ trace }) => trace.session_id === session).length, denied };
  });
}

export function actionOf(trace: Trace): SessionAction {
  const { id, summary, status, turn, description, subagent, decision, effects, message } = trace;
  const isRefused = decision?.outcome === 'denied';
  return {
    ...{ id, summary, status, turn, description, subagent },
    at: Date.parse(trace.started_at),
    from: trace.agent_id === undefined ? 'person' : isInner(trace) ? 'inner' : 'agent',
    onlyReads: onlyReads(trace),
    changed: Boolean(effects?.files.length),
    files: countFiles(effects?.files ?? []),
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
