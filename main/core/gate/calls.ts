import { LRUCache } from 'lru-cache';
import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { MiB, SECOND } from '../../../shared/limits';
import { type Person, type Result, type Trace, untraced } from '../../../shared/trace';
import type { TrailReader } from '../../storage/chain/trail-reader';
import type { Session } from '../sessions/sessions';
import { standInSession } from '../sessions/stand-in';
import type { Workspace } from '../sessions/workspaces';
import type { Gate } from './gate';
import { OpenTrace, type Recorder } from './open-trace';
import { fingerprint, type Request } from './request';
import { type Patience, Ticket, type Waiter } from './call';

/** Most clients give up on a call after 60 s. */
const RUNNING_MS = 50 * SECOND;

/** How agents reach the gate: it joins retries, holds calls, and keeps results until they are collected. */
export class Calls {
  private readonly live = new Map<string, { ticket: Ticket; ended: Promise<void> }>();
  private readonly finished = new LRUCache<string, Ticket>({
    max: 10_000,
    maxSize: 64 * MiB,
    sizeCalculation: ({ request, result }) => 2048 + JSON.stringify([request.intent, result]).length,
    dispose: ({ id, request }) => {
      const [retries, key] = [this.retriesOf(request.session), fingerprint(request.intent)];
      if (retries.get(key) === id) retries.delete(key);
    },
  });
  /** For each session, the id of the ticket that an identical retry would join, by fingerprint. */
  private readonly retries = new WeakMap<Session, Map<string, string>>();
  readonly patience: Patience;

  constructor(
    private readonly gate: Gate,
    private readonly recorder: Recorder,
    private readonly reader: TrailReader,
    holdMs: number,
  ) {
    this.patience = { pendingMs: holdMs, runningMs: Math.max(holdMs, RUNNING_MS) };
  }

  /** G3: an identical request joins the one in progress, or collects its result, instead of running again. */
  submit(request: Request, { collect = true } = {}): Ticket {
    const retries = this.retriesOf(request.session);
    const key = fingerprint(request.intent);
    const earlier = this.find(retries.get(key) ?? '');
    if (earlier?.joinable && (collect || !earlier.result)) return earlier;

    const ticket = this.start(request, key);
    retries.set(key, ticket.id);
    return ticket;
  }

  /** What a person does from the console takes the same road, and throws if it fails. */
  async perform(intent: Intent, workspace: Workspace, by: Person): Promise<void> {
    const { code, message = '' } = await this.start({
      intent,
      session: standInSession(by.reviewer, workspace),
      by,
    }).ended();
    if (code) throw new ReinsError(code, message);
  }

  /** G5: input that never became an intent is recorded too. */
  refuse(session: Session, attempt: string, cause: unknown): Result {
    return new OpenTrace(this.recorder, { session }, attempt).end({ error: toReinsError(cause) });
  }

  /** Any session of the same agent may ask, so a reconnect loses no outcome. */
  ticketOf({ agent }: Session, id: string): Ticket | undefined {
    const ticket = this.find(id);
    return ticket?.request.session.agent.id === agent.id ? ticket : undefined;
  }

  async status(
    session: Session,
    id: string,
    waiter: Waiter,
    wantedMs = this.patience.pendingMs,
  ): Promise<Result> {
    session.ended.throwIfAborted();
    const waitMs = Math.min(wantedMs, this.patience.runningMs);
    const ticket = this.ticketOf(session, id);
    if (ticket) return ticket.wait(waiter, { pendingMs: waitMs, runningMs: waitMs });
    const stored = await this.reader.find(id);
    if (stored?.trace.agent_id === session.agent.id) return resultOf(stored.trace);
    return untraced(new ReinsError('APPROVAL_NOT_FOUND', 'This agent has no request with that approval_id.'));
  }

  /** Resolves once everything under way has been recorded. Ending the sessions is what stops it. */
  async drain(session?: Session): Promise<void> {
    const underWay = [...this.live.values()].filter(
      ({ ticket }) => !session || ticket.request.session === session,
    );
    await Promise.all(underWay.map(({ ended }) => ended));
  }

  /** Sends a request through the gate, whatever else is under way. */
  start(request: Request, key = ''): Ticket {
    const trace = new OpenTrace(this.recorder, request, request.intent);
    const ticket = new Ticket(request, trace, this.recorder.clock, (child) => this.start(child));
    const ended = this.gate.pass(ticket).then((result) => this.retire(ticket, key, result));
    this.live.set(ticket.id, { ticket, ended });
    return ticket;
  }

  private find(id: string): Ticket | undefined {
    return this.live.get(id)?.ticket ?? this.finished.get(id);
  }

  private retire(ticket: Ticket, key: string, result: Result): void {
    const { id } = ticket;
    const retries = this.retriesOf(ticket.request.session);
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
    const retries = this.retries.get(session) ?? new Map<string, string>();
    this.retries.set(session, retries);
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
