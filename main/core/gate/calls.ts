import { LRUCache } from 'lru-cache';
import { ReinsError } from '../../../shared/errors';
import { MiB, SECOND } from '../../../shared/limits';
import { type Result, type Trace, untraced } from '../../../shared/trace';
import type { TrailReader } from '../../storage/chain/trail-reader';
import { withComment } from '../approvals/comments';
import type { Session } from '../sessions/session';
import type { Call, Patience, Waiter } from './call';
import { isFromAgent } from './request';
import type { Retries } from './retries';

/** Most clients give up on a call after 60 s. */
const RUNNING_MS = 50 * SECOND;

/** The calls that are under way, and the results that wait to be collected. */
export class Calls {
  readonly patience: Patience;
  private readonly live = new Map<string, Call>();
  private readonly finished = new LRUCache<string, Call>({
    max: 10_000,
    maxSize: 64 * MiB,
    sizeCalculation: ({ request, result }) => 4096 + JSON.stringify([request.intent, result]).length,
    dispose: (call) => this.retries.forget(call),
  });

  constructor(
    private readonly retries: Retries,
    private readonly reader: TrailReader,
    holdMs: number,
  ) {
    this.patience = { pendingMs: holdMs, runningMs: Math.max(holdMs, RUNNING_MS) };
  }

  track(call: Call): Call {
    this.live.set(call.id, call);
    void call.ended.then(() => this.retire(call));
    return call;
  }

  underWay(id: string): Call | undefined {
    return this.live.get(id);
  }

  allUnderWay(): Call[] {
    return [...this.live.values()];
  }

  /** Any session of the same agent may ask, so a reconnect loses no outcome. */
  find({ agent }: Session, id: string): Call | undefined {
    const call = this.live.get(id) ?? this.finished.get(id);
    return call?.trace.trace.agent_id === agent.id ? call : undefined;
  }

  async status(
    session: Session,
    id: string,
    waiter: Waiter,
    wantedMs = this.patience.pendingMs,
  ): Promise<Result> {
    session.ended.throwIfAborted();
    const waitMs = Math.min(wantedMs, this.patience.runningMs);
    const call = this.find(session, id);
    if (call) return call.wait(waiter, { pendingMs: waitMs, runningMs: waitMs });
    const stored = await this.reader.find(id);
    if (stored?.trace.agent_id === session.agent.id) return resultOf(stored.trace);
    return untraced(new ReinsError('APPROVAL_NOT_FOUND', 'This agent has no request with that approval_id.'));
  }

  /** Resolves once everything under way has been recorded. Ending the sessions is what stops it. */
  async drain(session?: Session): Promise<void> {
    const underWay = this.allUnderWay().filter(
      ({ trace }) => !session || trace.trace.session_id === session.id,
    );
    await Promise.all(underWay.map(({ ended }) => ended));
  }

  private retire(call: Call): void {
    const { request, trace, announced, endedAwaited, result } = call;
    this.live.delete(call.id);
    if (trace.mayChangeThings) this.retries.noteChange(call);
    const uncollected = isFromAgent(request) && request.runner.joinable && (announced || !endedAwaited);
    if (uncollected) this.finished.set(call.id, call);
    if (this.finished.has(call.id) && result?.code !== 'CANCELLED') this.retries.keep(call);
    else this.retries.forget(call);
  }
}

/** What can still be said of a request whose result has left memory. */
function resultOf({ status, trace_id, code, message, exit_code, effects, decision }: Trace): Result {
  const told =
    status === 'cancelled' ? 'denied' : status === 'interrupted' || status === 'unknown' ? 'error' : status;
  const result: Result = {
    status: told,
    trace_id,
    code,
    exit_code,
    effects,
    message: message ?? 'It ran. Its output is no longer held.',
  };
  return withComment(result, decision?.outcome === 'approved' ? decision.comment : undefined);
}
