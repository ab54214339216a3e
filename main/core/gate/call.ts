import { setMaxListeners } from 'node:events';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import type { Progress } from './executor';
import { maskAll } from '../secrets/redactor';
import type { OpenTrace } from './open-trace';
import type { Passage } from './passage';
import { type Request, withinOf } from './request';

/** One call that is waiting for a result. */
export interface Waiter {
  /** The caller no longer wants it done. */
  cancelled?: AbortSignal;
  /** The connection dropped, which is no cancellation: a retry may come for the result. */
  gone?: AbortSignal;
  /** The caller's own trace, from its `traceparent`. */
  parent?: Request['parent'];
  onProgress?: (message: string) => void;
  /** The work's own account of how far it has come. */
  onReport?: (report: Progress) => void;
}

/** How long a call waits for a person, and how long for work. */
export interface Patience {
  pendingMs: number;
  runningMs: number;
}

const PROGRESS_MS = 5 * SECOND;

const UNFINISHED = {
  pending_approval: 'Waiting for a person to approve this. It runs when they do.',
  running: 'Still running.',
};

/** One intent's passage through the gate, which any number of calls may wait on. */
export class Ticket implements Passage {
  result?: Result;
  /** The agent has been told the `approval_id`. */
  announced = false;
  /** Some call has taken the result back to the agent. */
  private collected = false;
  private readonly controller = new AbortController();
  private readonly children = new Set<Ticket>();
  private readonly untie: (() => void)[] = [];
  private readonly wakers = new Set<() => void>();
  private readonly waiters = new Set<Waiter>();

  constructor(
    readonly request: Request,
    readonly trace: OpenTrace,
    private readonly clock: Clock,
    private readonly startChild: (request: Request) => Ticket,
  ) {
    setMaxListeners(0, this.signal);
    trace.onWaitChange = () => this.wake();
    this.lapsesWith(request.session.ended);
  }

  get id(): string {
    return this.trace.trace.id;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get awaited(): boolean {
    return this.wakers.size > 0;
  }

  /** A withdrawn request is over. One that was cancelled too late to stop it is not. */
  get joinable(): boolean {
    return !this.collected && (!this.signal.aborted || this.trace.started);
  }

  abort(reason: unknown): void {
    this.controller.abort(reason);
  }

  lapsesWith(signal: AbortSignal): void {
    const abort = () => this.abort(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    this.untie.push(() => signal.removeEventListener('abort', abort));
  }

  progress(report: Progress): void {
    for (const { onReport } of this.waiters) onReport?.(maskAll(report, this.trace.mask));
  }

  async invoke(intent: Intent, lapses?: AbortSignal): Promise<Result> {
    const { id, trace_id } = this.trace.trace;
    // G5: a child may change things, so its parent is on record first.
    if (!this.trace.started) this.trace.starting(() => undefined);
    const child = this.startChild({
      intent,
      session: this.request.session,
      parent: { id, trace_id },
      within: withinOf(this.request),
    });
    for (const signal of lapses ? [this.signal, lapses] : [this.signal]) child.lapsesWith(signal);
    child.wakers.add(() => this.wake());
    this.children.add(child);
    try {
      return await child.ended();
    } finally {
      this.children.delete(child);
    }
  }

  /** Resolves once it has a verdict, or has ended without one. */
  async judged(): Promise<void> {
    if (this.trace.trace.verdict) return;
    await new Promise<void>((resolve) => {
      this.trace.onJudged = resolve;
      this.untie.push(resolve);
    });
  }

  /** The result, however long it takes. */
  ended(): Promise<Result> {
    return new Promise((resolve) => {
      const check = () => this.result && resolve(this.result);
      this.wakers.add(check);
      check();
    });
  }

  shownParams(): Record<string, unknown> {
    return maskAll(this.request.intent.params, this.trace.mask);
  }

  finish(result: Result): void {
    for (const untie of this.untie) untie();
    for (const child of this.children)
      child.abort(new ReinsError('CANCELLED', 'The action that asked for this has ended.'));
    this.result = result;
    this.wake();
  }

  /** The result or, once patience runs out, how things stand. */
  async wait(waiter: Waiter, { pendingMs, runningMs }: Patience): Promise<Result> {
    const { cancelled, gone, onProgress } = waiter;
    const began = this.clock.elapsed();
    let resume = () => {};
    const wake = () => resume();
    this.wakers.add(wake);
    this.waiters.add(waiter);
    cancelled?.addEventListener('abort', wake);
    gone?.addEventListener('abort', wake);

    for (let first = true; !this.result && !cancelled?.aborted && !gone?.aborted; first = false) {
      const { status } = this;
      const left = began + (status === 'running' ? runningMs : pendingMs) - this.clock.elapsed();
      if (left <= 0) break;
      if (!first || status !== 'running') onProgress?.(UNFINISHED[status]);
      const cancelTimer = this.clock.after(Math.min(left, PROGRESS_MS), wake);
      await new Promise<void>((resolve) => (resume = resolve));
      cancelTimer();
    }

    this.wakers.delete(wake);
    this.waiters.delete(waiter);
    cancelled?.removeEventListener('abort', wake);
    gone?.removeEventListener('abort', wake);
    if (cancelled?.aborted && !this.awaited)
      this.abort(new ReinsError('CANCELLED', 'The agent cancelled the call.'));
    if (!this.result) return this.announce();
    this.collected ||= !cancelled?.aborted && !gone?.aborted;
    return this.result;
  }

  announce(): Result {
    const { id, trace_id } = this.trace.trace;
    const message = `${UNFINISHED[this.status]} Call approval_status with approval_id "${id}" for the result.`;
    this.announced = true;
    return { status: this.status, trace_id, approval_id: id, message };
  }

  private get status(): keyof typeof UNFINISHED {
    const waiting =
      this.trace.trace.status === 'pending_approval' ||
      [...this.children].some(({ status }) => status !== 'running');
    return waiting ? 'pending_approval' : 'running';
  }

  private wake(): void {
    for (const wake of this.wakers) wake();
  }
}
