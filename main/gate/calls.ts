import { LRUCache } from 'lru-cache';
import type { Clock } from '../../shared/clock';
import { ReinsError, toReinsError } from '../../shared/errors';
import { formatUri } from '../../shared/intent-uri';
import { MiB, SECOND } from '../../shared/limits';
import type { Result, Trace } from '../../shared/trace';
import type { AuditLog } from '../audit/audit-log';
import type { AuditReader } from '../audit/audit-reader';
import type { Session } from '../sessions/sessions';
import { randomId } from '../store/digest';
import type { Gate } from './gate';
import { OpenTrace } from './open-trace';
import { abridge, fingerprint, type Request } from './request';
import { type Patience, Ticket, type Waiter } from './ticket';

/** Most clients give up on a call after 60 s. */
const RUNNING_MS = 50 * SECOND;

/** How agents reach the gate: it joins retries, holds calls, and keeps results until they are collected. */
export class Calls {
  private readonly live = new Map<string, { ticket: Ticket; ended: Promise<void> }>();
  private readonly finished = new LRUCache<string, Ticket>({
    max: 10_000,
    maxSize: 64 * MiB,
    sizeCalculation: ({ result }) => 2048 + JSON.stringify(result).length,
  });
  /** For each session, the id of the ticket that an identical retry would join, by fingerprint. */
  private readonly retries = new WeakMap<Session, Map<string, string>>();
  readonly patience: Patience;

  constructor(
    private readonly gate: Gate,
    private readonly log: AuditLog,
    private readonly reader: AuditReader,
    private readonly clock: Clock,
    holdMs: number,
  ) {
    this.patience = { pendingMs: holdMs, runningMs: Math.max(holdMs, RUNNING_MS) };
  }

  call(request: Request, waiter: Waiter): Promise<Result> {
    return this.submit(request).wait(waiter, this.patience);
  }

  /** G3: an identical request joins the one in progress, or collects its result, instead of running again. */
  submit(request: Request): Ticket {
    const retries = this.retriesOf(request.session);
    const key = fingerprint(request.intent);
    const earlier = this.find(retries.get(key) ?? '');
    if (earlier?.joinable) return earlier;

    const { action } = request.intent;
    const trace = new OpenTrace(this.log, this.clock, request.session, {
      action,
      intent: formatUri(request.intent, abridge),
    });
    const ticket = new Ticket(request.session, trace, this.clock);
    const ended = this.gate
      .pass({ request, trace, signal: ticket.signal })
      .then((result) => this.retire(ticket, key, result));
    retries.set(key, trace.trace.id);
    this.live.set(trace.trace.id, { ticket, ended });
    return ticket;
  }

  /** G5: input that never became an intent is recorded too. */
  refuse(session: Session, attempted: string, cause: unknown): Result {
    const error = toReinsError(cause);
    const trace = new OpenTrace(this.log, this.clock, session, {
      action: 'invalid',
      intent: abridge(attempted),
    });
    trace.describe('make a call that is not valid');
    trace.decided({ effect: 'deny', by: 'guard', reason: error.message });
    return trace.end({ error });
  }

  /** Any session of the same agent may ask, so a reconnect or a restart loses no outcome. */
  async status(
    session: Session,
    id: string,
    waiter: Waiter,
    wantedMs = this.patience.pendingMs,
  ): Promise<Result> {
    const waitMs = Math.min(wantedMs, this.patience.runningMs);
    const ticket = this.find(id);
    if (ticket?.session.agent.id === session.agent.id)
      return ticket.wait(waiter, { pendingMs: waitMs, runningMs: waitMs });
    const stored = ticket ? undefined : await this.reader.find(id);
    if (stored?.trace.agent_id === session.agent.id) return resultOf(stored.trace);
    const { status, code, message } = new ReinsError(
      'APPROVAL_NOT_FOUND',
      'This agent has no request with that approval_id.',
    );
    return { status, trace_id: randomId(), code, message };
  }

  /** Resolves once everything under way has been recorded. Ending the sessions is what stops it. */
  async drain(session?: Session): Promise<void> {
    const underWay = [...this.live.values()].filter(({ ticket }) => !session || ticket.session === session);
    await Promise.all(underWay.map(({ ended }) => ended));
  }

  private find(id: string): Ticket | undefined {
    return this.live.get(id)?.ticket ?? this.finished.get(id);
  }

  private retire(ticket: Ticket, key: string, result: Result): void {
    const { id } = ticket.trace.trace;
    const retries = this.retriesOf(ticket.session);
    const kept = ticket.announced || !ticket.awaited;
    this.live.delete(id);
    ticket.finish(result);
    if (kept) this.finished.set(id, ticket);

    // After a mutation, an earlier result no longer tells how things are, so a repeat is a new request.
    if (ticket.trace.started) {
      for (const [other, otherId] of retries)
        if (otherId !== id && !this.live.has(otherId)) retries.delete(other);
    }
    if ((!kept || result.code === 'CANCELLED') && retries.get(key) === id) retries.delete(key);
  }

  private retriesOf(session: Session): Map<string, string> {
    const known = this.retries.get(session);
    if (known) return known;
    const retries = new Map<string, string>();
    this.retries.set(session, retries);
    session.ended.addEventListener('abort', () => {
      for (const { ticket } of this.live.values())
        if (ticket.session === session) ticket.abort(session.ended.reason);
    });
    return retries;
  }
}

/** What can still be said of a request whose result has left memory. */
function resultOf({ status, trace_id, code, message, exit_code, effects }: Trace): Result {
  const told = status === 'interrupted' || status === 'unknown' ? 'error' : status;
  return {
    status: told,
    trace_id,
    code,
    exit_code,
    effects,
    message: message ?? 'It ran. Its output is no longer held.',
  };
}
