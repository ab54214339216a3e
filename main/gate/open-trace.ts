import type { TraceEvent } from '../../shared/audit';
import type { Clock } from '../../shared/clock';
import { type ReinsError, toReinsError } from '../../shared/errors';
import type { Block } from '../../shared/preview';
import type { Decision, Result, Trace, TraceContent, Verdict } from '../../shared/trace';
import type { AuditLog } from '../audit/audit-log';
import type { Outcome } from '../executors/executor';
import type { Session } from '../sessions/sessions';
import { randomId } from '../store/digest';

const LONGEST_SUMMARY = 300;

/** A trace while its intent is on the road. Every outcome leaves through `end`, recorded first. */
export class OpenTrace {
  readonly trace: Trace;
  /** Called when the trace starts or stops waiting for a person. */
  onWaitChange?: () => void;
  /** A mutation has been recorded and may have run. */
  started = false;
  private content?: TraceContent;
  private readonly began: number;
  private waitingSince?: number;

  constructor(
    private readonly log: AuditLog,
    private readonly clock: Clock,
    { agent, workspace, name }: Session,
    { action, intent }: Pick<Trace, 'action' | 'intent'>,
  ) {
    this.began = clock.elapsed();
    this.trace = {
      id: randomId().slice(16),
      trace_id: randomId(),
      started_at: new Date(clock.now()).toISOString(),
      action,
      intent,
      summary: `use ${action}`,
      scope: workspace?.root ?? '',
      agent: agent.name,
      agent_id: agent.id,
      session: name,
      runner: 'reins',
      status: 'running',
      exit_code: null,
      duration_ms: 0,
      waited_ms: 0,
      steps: [{ name: 'received', at_ms: 0 }],
    };
  }

  step(name: string, detail?: string): void {
    this.trace.steps.push({ name, at_ms: this.elapsed(), detail });
  }

  describe(summary: string): void {
    this.trace.summary =
      summary.length > LONGEST_SUMMARY ? `${summary.slice(0, LONGEST_SUMMARY).toWellFormed()}…` : summary;
  }

  decided(verdict: Verdict): void {
    this.trace.verdict = verdict;
    this.step('decided', verdict.effect);
  }

  /** Records that a person is being asked. Returns the preview as they will see it. */
  asking(preview: Block[]): Block[] {
    this.content = { preview };
    this.trace.status = 'pending_approval';
    this.step('asked');
    this.record('trace.asked', this.content);
    this.waitingSince = this.elapsed();
    this.onWaitChange?.();
    return preview;
  }

  answered(decision: Decision): void {
    this.stopWaiting();
    this.trace.decision = decision;
    this.step(decision.outcome, decision.reviewer);
    this.onWaitChange?.();
  }

  /** G5: this is on the disk before a mutation runs. */
  starting(preview: () => Block[] | undefined): void {
    this.content ??= { preview: preview() };
    this.step('started');
    this.record('trace.started', this.content);
    this.started = true;
  }

  /** G5: the outcome is committed before the agent hears of it. */
  end({ data, output, exitCode, effects, error }: Outcome): Result {
    this.stopWaiting();
    const status = !error
      ? 'ok'
      : effects?.files.length
        ? 'partial_success'
        : this.started
          ? 'error'
          : error.status;
    const failure = error && { code: error.code, message: error.message };
    this.step('ended', status);
    Object.assign(this.trace, { status, effects, ...failure } satisfies Partial<Trace>);
    this.trace.exit_code = exitCode ?? (status === 'ok' ? 0 : 1);
    if (error?.status === 'denied')
      this.trace.verdict ??= { effect: 'deny', by: 'guard', reason: error.message };
    try {
      this.record('trace.ended', output?.length ? { ...this.content, output } : this.content);
    } catch (cause) {
      return this.unrecorded(toReinsError(cause));
    }
    return {
      status,
      trace_id: this.trace.trace_id,
      ...data,
      ...(effects && { effects }),
      ...error?.data,
      ...failure,
    };
  }

  private unrecorded({ code, message }: ReinsError): Result {
    const what = this.started ? 'The action was started, but its outcome' : 'Nothing was done, because it';
    return {
      status: 'error',
      trace_id: this.trace.trace_id,
      code,
      message: `${what} could not be recorded. ${message}`,
    };
  }

  private stopWaiting(): void {
    if (this.waitingSince !== undefined)
      this.trace.waited_ms = round(this.trace.waited_ms + this.elapsed() - this.waitingSince);
    this.waitingSince = undefined;
    this.trace.status = 'running';
  }

  private record(type: TraceEvent['type'], content?: TraceContent): void {
    this.trace.duration_ms = round(this.elapsed() - this.trace.waited_ms);
    this.log.recordTrace({ type, trace: this.trace }, content);
  }

  private elapsed(): number {
    return round(this.clock.elapsed() - this.began);
  }
}

function round(ms: number): number {
  return Math.round(ms * 100) / 100;
}
