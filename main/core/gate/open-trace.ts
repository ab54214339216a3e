import { ACTIONS } from '../../../shared/actions';
import type { Effect } from '../../../shared/actions/spec';
import type { TraceEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import { type ErrorCode, type ReinsError, toReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { formatUri } from '../../../shared/intent-uri';
import type { Block } from '../../../shared/preview';
import type { Decision, Result, Trace, TraceContent, Verdict } from '../../../shared/trace';
import type { Trail } from '../trail/trail';
import type { Inspection, Outcome } from './executor';
import type { Place } from './place';
import { isSecretPath } from '../policy/sensitive-paths';
import { dotenvMask, type Mask, maskAll, type Redactor } from '../secrets/redactor';
import { randomId } from '../../base/digest';
import { abridge, type Request } from './request';

export interface Recorder {
  trail: Trail;
  redactor: Redactor;
  clock: Clock;
}

const LONGEST_SUMMARY = 300;
const MOST_STEPS = 200;
const LARGEST_PARTS = 16_000;

/** These refuse an action that has not started, and cut short one that has. */
const STOPS = new Set<ErrorCode>(['CANCELLED', 'REVOKED', 'SHUTDOWN', 'UNAUTHORIZED']);

/**
 * A trace while its intent is on the road. Whatever is stored, shown or returned passes through here, and is
 * masked on the way (G7).
 */
export class OpenTrace {
  readonly trace: Trace;
  /** Called when the trace starts or stops waiting for a person. */
  onWaitChange?: () => void;
  onJudged?: () => void;
  /** Its latest record reached the store. */
  recorded = false;
  /** A mutation has been recorded and may have run. */
  started = false;
  effect: Effect;
  /** When its card expires. */
  answerBy?: number;
  private content?: TraceContent;
  mask: Mask;
  private readonly began: number;
  private readonly root?: string;
  private waitingSince?: number;

  /** `attempt` is text when the input never became an intent. */
  constructor(
    private readonly recorder: Recorder,
    { session, parent, client }: Omit<Request, 'intent'>,
    attempt: Intent | string,
  ) {
    const { clock, redactor } = recorder;
    const { agent, workspace } = session;
    this.began = clock.elapsed();
    this.root = workspace?.root;
    this.mask = redactor.maskFor(this.root);
    const ownSecrets = secretsBeingWritten(attempt);
    const shown = (value: string) => abridge(this.mask(ownSecrets(value)));
    this.effect = typeof attempt === 'string' ? 'read' : ACTIONS[attempt.action].effect;
    const action = typeof attempt === 'string' ? 'invalid' : attempt.action;
    this.trace = {
      id: randomId().slice(16),
      trace_id: parent?.trace_id ?? randomId(),
      parent_id: parent?.id,
      started_at: new Date(clock.now()).toISOString(),
      action,
      intent: typeof attempt === 'string' ? shown(attempt) : formatUri(attempt, shown),
      summary: typeof attempt === 'string' ? 'make a call that is not valid' : `use ${action}`,
      scope: workspace?.root ?? '',
      agent: this.mask(agent.name),
      agent_id: agent.id,
      session: this.mask(session.name),
      mode: session.mode,
      runner: client ? 'client' : 'reins',
      status: 'running',
      exit_code: null,
      duration_ms: 0,
      waited_ms: 0,
      steps: [{ name: 'received', at_ms: 0 }],
    };
  }

  step(name: string, detail?: string): void {
    if (this.trace.steps.length >= MOST_STEPS && name !== 'ended') return;
    this.trace.steps.push({ name, at_ms: this.elapsed(), detail: detail && this.shorten(detail) });
  }

  enter({ name, workspace }: Place): void {
    this.trace.session += ` / ${name}`;
    this.trace.scope = workspace?.root ?? this.trace.scope;
  }

  judged(
    { summary, parts, scope = this.trace.scope, effect = this.effect }: Inspection,
    verdict: Verdict,
  ): void {
    this.effect = effect;
    this.trace.summary = this.shorten(summary);
    this.trace.scope = scope;
    if (JSON.stringify(parts).length <= LARGEST_PARTS) this.trace.parts = maskAll(parts, this.mask);
    this.trace.verdict = { ...verdict, reason: this.mask(verdict.reason) };
    this.step('decided', verdict.effect);
    this.onJudged?.();
  }

  /** For a caller that will be told "accepted" before anything else has been recorded. */
  received(): void {
    if (!this.recorded) this.record('trace.received');
  }

  /** Records that a person is being asked. Returns the preview as they will see it. */
  asking(preview: Block[], where?: string): Block[] {
    const shown = maskAll(preview, this.mask);
    this.content = { preview: shown };
    this.trace.status = 'pending_approval';
    this.step('asked', where);
    this.record('trace.asked', this.content);
    this.waitingSince = this.elapsed();
    this.onWaitChange?.();
    return shown;
  }

  answered(decision: Decision): void {
    this.stopWaiting();
    // A person's answer in Reins is not overwritten by what a page reports afterwards.
    if (decision.channel !== 'page' || !this.trace.decision)
      this.trace.decision = maskAll(decision, this.mask);
    this.step(decision.outcome, decision.reviewer);
    this.onWaitChange?.();
  }

  /** G5: this is on the disk before a mutation runs. */
  starting(preview: () => Block[] | undefined): void {
    this.content ??= { preview: maskAll(preview(), this.mask) };
    this.step('started');
    this.record('trace.started', this.content);
    this.started = true;
  }

  /** G5: the outcome is committed before the agent hears of it. */
  end(outcome: Outcome): Result {
    this.stopWaiting();
    // The action may have put new secrets in the workspace.
    if (this.started) this.mask = this.recorder.redactor.maskFor(this.root);
    const { error, exitCode } = outcome;
    const status = this.statusOf(outcome);
    const failure = error && { code: error.code, message: this.mask(error.message) };
    const effects = maskAll(outcome.effects, this.mask);
    const output = maskAll(outcome.output, this.mask);

    this.step('ended', status);
    Object.assign(this.trace, { status, effects, ...failure } satisfies Partial<Trace>);
    if (error?.code === 'OUTCOME_UNKNOWN') this.trace.status = 'unknown';
    else this.trace.exit_code = exitCode ?? (status === 'ok' ? 0 : 1);
    if (failure) this.trace.verdict ??= { effect: 'deny', by: 'guard', reason: failure.message };
    try {
      this.record('trace.ended', output?.length ? { ...this.content, output } : this.content);
    } catch (cause) {
      return this.unrecorded(toReinsError(cause));
    }
    const data = maskAll({ ...outcome.data, ...error?.data }, this.mask);
    return { ...data, ...(effects && { effects }), status, trace_id: this.trace.trace_id, ...failure };
  }

  private shorten(text: string): string {
    const masked = this.mask(text);
    return masked.length > LONGEST_SUMMARY ? `${masked.slice(0, LONGEST_SUMMARY).toWellFormed()}…` : masked;
  }

  private statusOf({ error, effects }: Outcome): Result['status'] {
    if (!error) return 'ok';
    if (effects?.files.length) return 'partial_success';
    return this.started && STOPS.has(error.code) ? 'error' : error.status;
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
    this.recorded = false;
    this.recorder.trail.recordTrace({ type, trace: this.trace }, content);
    this.recorded = true;
  }

  private elapsed(): number {
    return round(this.recorder.clock.elapsed() - this.began);
  }
}

/** What an agent puts in a secret file is not yet known as a secret, and must stay out of the trace all the same. */
function secretsBeingWritten(attempt: Intent | string): Mask {
  const { path, ...rest }: Record<string, unknown> = typeof attempt === 'string' ? {} : attempt.params;
  const texts = Object.values(rest).filter((value) => typeof value === 'string');
  return texts.length > 0 && typeof path === 'string' && isSecretPath(path)
    ? dotenvMask(texts)
    : (text) => text;
}

function round(ms: number): number {
  return Math.round(ms * 100) / 100;
}
