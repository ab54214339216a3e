import { isDeepStrictEqual } from 'node:util';
import { ACTIONS } from '../../../shared/actions';
import type { Effect } from '../../../shared/actions/spec';
import type { TraceEvent } from '../../../shared/audit';
import { clip } from '../../../shared/clip';
import type { Clock } from '../../../shared/clock';
import type { Card } from '../../../shared/console/approvals';
import { type ErrorCode, ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import type { CountedBallot } from '../../../shared/team/ballot';
import type { Decision, Result, Trace, TraceContent } from '../../../shared/trace';
import { type Aside, isLarge } from '../../base/aside';
import { randomId } from '../../base/digest';
import type { Log } from '../../base/log';
import { withComment } from '../approvals/comments';
import { maskAll, type Masker, type Redactor } from '../secrets/redactor';
import type { EncodedContent, Trail } from '../trail/trail';
import type { Inspection, Operation, Outcome } from './executor';
import type { Judgement } from './judge';
import { KEEP_PARTS } from './kept-parts';
import type { AgentRequest, PersonRequest } from './request';
import { LONGEST_SUMMARY, type Remarks, SHOW_REQUEST } from './shown-request';

export interface Recorder {
  trail: Trail;
  redactor: Redactor;
  aside: Aside;
  clock: Clock;
  log: Log;
}

type Origin = Omit<AgentRequest, 'intent'> | Omit<PersonRequest, 'intent'>;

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
  /** Called when the trace gets its verdict, and when it starts or stops waiting for a person. */
  onChange?: () => void;
  /** Its latest record reached the store. */
  recorded = false;
  /** Its start has been recorded, so it may have run. */
  started = false;
  /** Its outcome is known, and is being recorded. */
  isEnding = false;
  /** Its card, while that is open. */
  card?: Card;
  /** It would go ahead but for a pause. */
  paused = false;
  /** What reviewers said as they approved it, or an action that it sent. The agent is told with the result. */
  readonly comments: string[] = [];
  readonly mask: Masker;
  /** Set while its request is still to be masked, because that is large or secrets are being learned. Nothing is recorded before. */
  learning?: Promise<void>;
  effect: Effect;
  private readonly declaredEffect: Effect;
  private readonly outputMask: Masker;
  private readonly sessionName: string;
  private readonly began: number;
  private content?: TraceContent;
  private waitingSince?: number;
  private latestRecord?: Promise<void>;
  private startRecord?: Promise<unknown>;
  /** The latest record with a preview. Masking that can take a while, and no later record may overtake it. */
  private previewing?: Promise<unknown>;

  /** `attempt` is text when the input never became an intent. */
  constructor(
    private readonly recorder: Recorder,
    origin: Origin,
    attempt: Intent | string,
  ) {
    const { clock, redactor } = recorder;
    const who = partiesOf(origin);
    const parent = 'session' in origin ? origin.parent : undefined;
    this.began = clock.elapsed();
    const { shown, output, learning } = redactor.masksOf(attempt, who.workspace);
    [this.mask, this.outputMask] = [shown, output];
    const request: [Intent | string, Remarks] = [
      attempt,
      'session' in origin ? remarksOf(origin, attempt) : {},
    ];
    const waits = learning !== undefined || isLarge(request);
    const isText = typeof attempt === 'string';
    this.effect = this.declaredEffect = isText ? 'read' : ACTIONS[attempt.action].effect;
    const action = isText ? 'invalid' : attempt.action;
    this.sessionName = this.mask(who.session);
    this.trace = {
      id: randomId().slice(16),
      trace_id: parent?.trace_id ?? randomId(),
      parent_id: parent?.id,
      started_at: new Date(clock.now()).toISOString(),
      action,
      ...(waits ? { intent: action, summary: action } : SHOW_REQUEST.work(shown, ...request)),
      scope: who.workspace ?? '',
      ...who,
      ...('session' in origin && { turn: origin.session.turn, model: origin.session.model }),
      agent: this.mask(who.agent),
      session: this.sessionName,
      status: 'running',
      exit_code: null,
      duration_ms: 0,
      waited_ms: 0,
      steps: [{ name: 'received', at_ms: 0 }],
    };
    if (!waits) return;
    this.learning = Promise.resolve(learning).then(async () => {
      Object.assign(this.trace, await shown.run(SHOW_REQUEST, request));
      this.learning = undefined;
    });
  }

  get waitsForPerson(): boolean {
    return this.card !== undefined;
  }

  get mayChangeThings(): boolean {
    return this.started && this.effect !== 'read';
  }

  effectOf({ effect }: Inspection): Effect {
    return effect ?? this.declaredEffect;
  }

  step(name: string, detail?: string): void {
    if (this.trace.steps.length >= MOST_STEPS && name !== 'ended') return;
    this.trace.steps.push({ name, at_ms: this.elapsed(), detail: detail && this.shorten(detail) });
  }

  async judged({ inspection, place, root = '', ruling: { verdict } }: Judgement): Promise<void> {
    const { scope = root } = inspection;
    const [summary, reason] = await this.mask.all([inspection.summary, verdict.reason] as const);
    const isKept = JSON.stringify(inspection.parts).length <= LARGEST_PARTS;
    // In a part, a value may stand without its label.
    const parts = isKept ? await this.outputMask.run(KEEP_PARTS, [inspection.parts]) : undefined;
    const changed = verdict.effect !== this.trace.verdict?.effect;
    this.effect = this.effectOf(inspection);
    Object.assign(this.trace, {
      summary: clip(summary, LONGEST_SUMMARY),
      scope,
      session: place ? `${this.sessionName} / ${place.name}` : this.sessionName,
      parts,
      verdict: { ...verdict, reason },
    } satisfies Partial<Trace>);
    if (changed) this.step('decided', verdict.effect);
    this.onChange?.();
  }

  /** Resolves once anything at all is on record, or has failed to be. */
  received(): Promise<void> {
    return (this.latestRecord ?? this.record('trace.received')).catch(() => {});
  }

  /** Records that a person is being asked. Gives the preview as they will see it. */
  async asking(operation: Operation, where?: string): Promise<Block[]> {
    this.trace.status = 'pending_approval';
    this.step('asked', where);
    this.waitingSince = this.elapsed();
    await this.recordWithPreview('trace.asked', operation);
    return this.content?.preview ?? [];
  }

  cardOpened(card: Card): void {
    this.card = card;
    this.onChange?.();
  }

  /** Records an approval that is not yet enough. If that fails, the next record has it too. */
  counted(ballot: CountedBallot): void {
    this.trace.ballots = [...(this.trace.ballots ?? []), ballot];
    this.step('approved in part', ballot.name);
    this.recordWithPreview('trace.asked', undefined).catch(() => {});
  }

  heldByPause(paused: boolean): void {
    this.paused = paused;
    this.step(paused ? 'paused' : 'resumed');
    if (paused) this.waitingSince = this.elapsed();
    else this.stopWaiting();
    this.onChange?.();
  }

  answered(decision: Decision): void {
    this.trace.ballots = decision.ballots ? undefined : (this.trace.decision?.ballots ?? this.trace.ballots);
    this.trace.decision = undefined;
    this.answeredElsewhere(decision);
    if (decision.outcome === 'approved' && decision.comment) this.comments.push(this.mask(decision.comment));
  }

  /** It does not replace a decision that a person made in Reins. */
  answeredElsewhere({ ballots, ...decision }: Decision): void {
    this.stopWaiting();
    this.trace.decision ??= {
      ...maskAll(decision, this.mask),
      // G10: a ballot holds no free text, and a mask would break its signature.
      ballots,
      at: new Date(this.recorder.clock.now()).toISOString(),
    };
    this.step(decision.outcome, decision.reviewer);
    this.onChange?.();
  }

  /** G5: this is on the disk before a mutation runs. It is recorded once. */
  async starting(operation?: Operation): Promise<void> {
    if (!this.startRecord) {
      this.step('started');
      this.startRecord = this.recordWithPreview('trace.started', this.content ? undefined : operation);
    }
    await this.startRecord;
    this.started = true;
  }

  /** G5: the outcome is committed before the agent hears of it. It never rejects. */
  async end(outcome: Outcome): Promise<Result> {
    this.isEnding = true;
    try {
      // A failure of either is the outcome that is recorded here.
      if (this.learning ?? this.previewing) await Promise.allSettled([this.learning, this.previewing]);
      const { result, content } = await this.conclude(outcome).catch((cause: unknown) =>
        this.conclude({ effects: outcome.effects, error: this.withheld(cause) }),
      );
      await this.record('trace.ended', isLarge(content) ? await this.encoded(content) : content);
      return withComment(result, this.comments.join('\n'));
    } catch (cause) {
      this.recorded = false;
      return this.unrecorded(this.explain(cause));
    } finally {
      // A call whose result waits to be collected keeps its trace.
      this.content = undefined;
      this.mask.release();
      this.outputMask.release();
    }
  }

  private async conclude({ data, effects: seen, exitCode, ...outcome }: Outcome) {
    const { trace } = this;
    if (this.mayChangeThings) await this.learnNewSecrets(outcome);
    this.stopWaiting();
    const error = outcome.error && this.explain(outcome.error);
    const status = this.statusOf(error, seen);
    const [effects, diffs, message = ''] = await this.mask.all([
      seen,
      outcome.changes,
      error?.message,
    ] as const);
    const { output, told } = await this.outputMask.all({
      output: outcome.output,
      told: { ...data, ...error?.data },
    });
    const failure = error && { code: error.code, message };

    const changes = diffs?.filter(
      (block) => !this.content?.preview?.some((shown) => isDeepStrictEqual(shown, block)),
    );
    if (changes?.length) this.content = { ...this.content, changes };

    Object.assign(trace, { status, effects, ...failure } satisfies Partial<Trace>);
    if (error?.code === 'OUTCOME_UNKNOWN') trace.status = 'unknown';
    else if (error?.code === 'CANCELLED' && status === 'denied') trace.status = 'cancelled';
    else {
      trace.exit_code = exitCode ?? (status === 'ok' ? 0 : 1);
      if (failure) trace.verdict ??= { effect: 'deny', by: 'guard', reason: failure.message };
    }
    this.step('ended', trace.status);
    const result: Result = {
      ...told,
      ...(effects && { effects }),
      status,
      trace_id: trace.trace_id,
      ...failure,
    };
    return { result, content: output?.length ? { ...this.content, output } : this.content };
  }

  /** With no `operation`, it records the preview that the trace has already. */
  private recordWithPreview(type: TraceEvent['type'], operation: Operation | undefined): Promise<void> {
    const recording = (async () => {
      if (this.previewing) await this.previewing;
      if (operation) this.content = { preview: await this.mask.all(await operation.preview?.()) };
      const content = (this.content ??= {});
      await this.record(type, isLarge(content) ? await this.encoded(content) : content);
    })();
    this.previewing = recording.catch(() => {});
    return recording;
  }

  private encoded(content: TraceContent = {}): Promise<EncodedContent> {
    return this.recorder.trail.encode(this.trace, content, this.recorder.aside);
  }

  /** An action may have put new secrets in the workspace. If it printed anything, they are looked for everywhere. */
  private async learnNewSecrets({ output }: Outcome): Promise<void> {
    const { files } = this.recorder.redactor;
    const root = this.trace.workspace;
    if (root === undefined) return;
    await (output?.length ? files.in(root) : files.glance(root));
  }

  private explain(error: unknown): ReinsError {
    return this.recorder.log.explain(error, `${this.trace.action}, trace ${this.trace.id}`);
  }

  private shorten(text: string): string {
    return clip(this.mask(text), LONGEST_SUMMARY);
  }

  private statusOf(error: ReinsError | undefined, effects: Outcome['effects']): Result['status'] {
    if (!error) return 'ok';
    if (effects?.files.length) return 'partial_success';
    return this.started && STOPS.has(error.code) ? 'error' : error.status;
  }

  /** G7: what cannot be masked is neither kept nor told, and the trace ends all the same. */
  private withheld(cause: unknown): ReinsError {
    const { code, message, data } = this.explain(cause);
    const what = this.started ? 'The action ran, but its result' : 'The result';
    return new ReinsError(code, `${what} could not be masked, and is withheld. ${message}`, data);
  }

  private unrecorded({ code, message, data }: ReinsError): Result {
    const what = this.started ? 'The action was started, but its outcome' : 'Nothing was done, because it';
    return {
      ...data,
      status: 'error',
      trace_id: this.trace.trace_id,
      code,
      message: `${what} could not be recorded. ${message}`,
    };
  }

  private stopWaiting(): void {
    if (this.waitingSince !== undefined)
      this.trace.waited_ms = round(this.trace.waited_ms + this.elapsed() - this.waitingSince);
    this.waitingSince = this.card = undefined;
    this.trace.status = 'running';
  }

  private record(type: TraceEvent['type'], content?: TraceContent | EncodedContent): Promise<void> {
    this.trace.duration_ms = round(this.elapsed() - this.trace.waited_ms);
    return (this.latestRecord = this.recorder.trail.append({ type, trace: this.trace }, content).then(
      () => void (this.recorded = true),
      (error: unknown) => {
        this.recorded = false;
        throw error;
      },
    ));
  }

  private elapsed(): number {
    return round(this.recorder.clock.elapsed() - this.began);
  }
}

function partiesOf(origin: Origin) {
  if ('by' in origin) {
    const { by, workspace, sessionId } = origin;
    const decision: Decision = { outcome: 'approved', ...by };
    const { reviewer } = by;
    return {
      workspace: workspace.parentRoot ?? workspace.root,
      agent: reviewer,
      session: reviewer,
      session_id: sessionId,
      runner: 'reins',
      decision,
    } as const;
  }
  const { id, name, agent, workspace, mode } = origin.session;
  return {
    workspace: workspace?.root,
    agent: agent.name,
    agent_id: agent.id,
    session: name,
    session_id: id,
    mode,
    runner: origin.runner.name,
  };
}

function remarksOf(
  { subagent, tool, description }: Omit<AgentRequest, 'intent'>,
  attempt: Intent | string,
): Remarks {
  const { description: own }: Record<string, unknown> = typeof attempt === 'string' ? {} : attempt.params;
  return { subagent, tool, description: description ?? (typeof own === 'string' ? own : undefined) };
}

function round(ms: number): number {
  return Math.round(ms * 100) / 100;
}
