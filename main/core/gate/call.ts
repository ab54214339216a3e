import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import { needsOthers } from '../approvals/approvals';
import { maskAll } from '../secrets/redactor';
import type { Outcome, Progress } from './executor';
import type { Entrant } from './fair-queue';
import type { OpenTrace } from './open-trace';
import { type AgentRequest, isFromAgent, type Request } from './request';

/** One caller that is waiting for a result. */
export interface Waiter {
  /** The caller no longer wants it done. */
  cancelled?: AbortSignal;
  /** The caller has stopped waiting, which is no cancellation: a retry may come for the result. */
  gone?: AbortSignal;
  /** The caller's own trace, from its `traceparent`. */
  parent?: AgentRequest['parent'];
  onProgress?: (message: string) => void;
  /** The work's own account of how far it has come. */
  onReport?: (report: Progress) => void;
}

/** How long a caller waits for a person, and how long for work. */
export interface Patience {
  pendingMs: number;
  runningMs: number;
}

/** Withdraws a call that was carried out without waiting for the gate, and says how that went. */
export class EndedElsewhere extends Error {
  constructor(readonly outcome: Outcome) {
    super('It was answered elsewhere.');
  }
}

const PROGRESS_MS = 5 * SECOND;

const UNFINISHED = {
  pending_approval: 'Waiting for a person to approve this. It runs when they do.',
  paused: 'A person has paused all agents. This runs when they resume them.',
  running: 'Still running.',
};

/** One request on its way through the gate. Any number of callers may wait for it. */
export class Call {
  /** The result, however long it takes. */
  readonly ended: Promise<Result>;
  result?: Result;
  /** The agent has been told the `approval_id`. */
  announced = false;
  /** Some caller has taken the result back to the agent. */
  collected = false;
  /** A caller was waiting when it ended. */
  endedAwaited = false;
  /** What the work has produced while it runs. */
  soFar?: () => Outcome['data'];
  private readonly controller = new AbortController();
  private readonly children = new Set<Call>();
  private readonly untie: (() => void)[] = [];
  private readonly watchers = new Set<() => void>();
  private readonly waiters = new Set<Waiter>();

  constructor(
    readonly request: Request,
    /** That of its intent. */
    readonly fingerprint: string,
    readonly trace: OpenTrace,
    private readonly clock: Clock,
    pass: (call: Call) => Promise<Result>,
  ) {
    setMaxListeners(0, this.signal);
    trace.onChange = () => this.wake();
    if (isFromAgent(request)) this.lapsesWith(request.session.ended);
    this.ended = pass(this).then((result) => this.finish(result));
  }

  get id(): string {
    return this.trace.trace.id;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get isAwaited(): boolean {
    return this.waiters.size > 0;
  }

  /** A card is open, or a pause holds it back. A child's wait is its own too. */
  get waitsForPerson(): boolean {
    const { waitsForPerson, paused } = this.trace;
    return waitsForPerson || paused || [...this.children].some((child) => child.waitsForPerson);
  }

  /** Whom it waits for, if a rule requires the team's reviewers of it or of a child. */
  get reviewersNote(): string | undefined {
    const reviewers = this.trace.card?.reviewers;
    return reviewers
      ? needsOthers(reviewers)
      : [...this.children].map((child) => child.reviewersNote).find(Boolean);
  }

  /** Who it is in a queue. */
  entrant(): Entrant {
    const { agent, agent_id = agent, session, summary } = this.trace.trace;
    return { agent: agent_id, label: `${session}, to ${summary}`, signal: this.signal };
  }

  /** Withdraws it, or stops it if it is running. */
  abort(reason: unknown): void {
    this.controller.abort(reason);
  }

  /** Aborts it if one of these aborts before it ends. */
  lapsesWith(...signals: (AbortSignal | undefined)[]): void {
    for (const signal of signals) {
      if (!signal) continue;
      const abort = () => this.abort(signal.reason);
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
      this.untie.push(() => signal.removeEventListener('abort', abort));
    }
  }

  /** Passes the work's own report to the callers that are waiting. */
  progress(report: Progress): void {
    for (const { onReport } of this.waiters) onReport?.(maskAll(report, this.trace.mask));
  }

  /** Ties a child to this call until the child ends, and gives its result. */
  async adopt(child: Call, lapses: AbortSignal | undefined, onChange: () => void): Promise<Result> {
    // Its result goes to this call, so nothing is left to collect.
    child.waiters.add({});
    child.lapsesWith(this.signal, lapses);
    child.watchers.add(() => this.wake()).add(onChange);
    this.children.add(child);
    const result = await child.ended;
    this.children.delete(child);
    return result;
  }

  /**
   * G5: for a caller that will be told "accepted" and nothing more. Resolves once the request is on record,
   * with false if it could not be. What ends at once is recorded by ending.
   */
  async accept(): Promise<boolean> {
    this.announce();
    while (!this.trace.trace.verdict && !this.result) await this.nextChange();
    if (!this.result) await setImmediate();
    if (this.trace.isEnding) await this.ended;
    else await this.trace.received();
    return this.trace.recorded;
  }

  shownParams(): Promise<Record<string, unknown>> {
    return this.trace.mask.all(this.request.intent.params);
  }

  /** The result or, once patience runs out, how things stand. */
  async wait(waiter: Waiter, { pendingMs, runningMs }: Patience): Promise<Result> {
    const { cancelled, gone, onProgress } = waiter;
    const began = this.clock.elapsed();
    const wake = () => this.wake();
    this.waiters.add(waiter);
    cancelled?.addEventListener('abort', wake);
    gone?.addEventListener('abort', wake);

    let told = { status: 'running', at: began };
    while (!this.result && !cancelled?.aborted && !gone?.aborted) {
      const { status } = this;
      const now = this.clock.elapsed();
      const left = began + (status === 'running' ? runningMs : pendingMs) - now;
      if (left <= 0) break;
      if (status !== told.status || now - told.at >= PROGRESS_MS) {
        told = { status, at: now };
        onProgress?.(UNFINISHED[status]);
      }
      const cancelTimer = this.clock.after(Math.min(left, told.at + PROGRESS_MS - now), wake);
      await this.nextChange();
      cancelTimer();
    }

    const soFar = !this.result && this.soFar && (await this.trace.mask.all(this.soFar()));
    this.waiters.delete(waiter);
    cancelled?.removeEventListener('abort', wake);
    gone?.removeEventListener('abort', wake);
    if (cancelled?.aborted && !this.isAwaited)
      this.abort(new ReinsError('CANCELLED', 'The agent cancelled the call.'));
    if (!this.result) return { ...soFar, ...this.announce() };
    this.collected ||= !cancelled?.aborted && !gone?.aborted;
    return this.result;
  }

  private announce(): Result {
    const { id, trace_id } = this.trace.trace;
    const isGuest = 'session' in this.request && this.request.session.agent.guest;
    const how = isGuest ? 'pling_surface_approval_status with requestId' : 'approval_status with approval_id';
    const state = [UNFINISHED[this.status], this.reviewersNote].filter(Boolean).join(' ');
    const message = `${state} Call ${how} "${id}" for the result.`;
    this.announced = true;
    return {
      status: this.status === 'running' ? 'running' : 'pending_approval',
      trace_id,
      approval_id: id,
      message,
    };
  }

  private get status(): keyof typeof UNFINISHED {
    if (this.trace.paused) return 'paused';
    return this.waitsForPerson ? 'pending_approval' : 'running';
  }

  private finish(result: Result): Result {
    for (const untie of this.untie.splice(0)) untie();
    for (const child of this.children)
      child.abort(new ReinsError('CANCELLED', 'The action that asked for this has ended.'));
    this.result = result;
    this.soFar = undefined;
    this.endedAwaited = this.isAwaited;
    this.wake();
    return result;
  }

  private nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const once = () => {
        this.watchers.delete(once);
        resolve();
      };
      this.watchers.add(once);
    });
  }

  private wake(): void {
    for (const watcher of [...this.watchers]) watcher();
  }
}
