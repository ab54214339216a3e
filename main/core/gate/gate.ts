import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { authorityOf } from '../../../shared/intent-uri';
import type { Result } from '../../../shared/trace';
import type { LateComments } from '../approvals/comments';
import type { Features } from '../features';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { Call, EndedElsewhere } from './call';
import type { Calls } from './calls';
import type { Operation, Outcome, Run } from './executor';
import type { Judge, Judgement } from './judge';
import type { LoopGuard } from './loop-guard';
import { OpenTrace, type Recorder } from './open-trace';
import type { Pause } from './pause';
import { deniedByPolicy, lockedDuringPause, paused, stale } from './refusals';
import {
  type AgentRequest,
  fingerprint,
  isFromAgent,
  type PersonRequest,
  type Request,
  withinOf,
} from './request';
import type { Retries, Retry } from './retries';
import { type Approval, needsApproval, type Review } from './review';
import { REINS } from './runner';
import type { Scheduler } from './scheduler';
import type { Needs, Turn } from './turn';

interface Services {
  calls: Calls;
  retries: Retries;
  judge: Judge;
  review: Review;
  scheduler: Scheduler;
  guard: LoopGuard;
  sessions: Sessions;
  pause: Pause;
  lateComments: LateComments;
  recorder: Recorder;
  features: Pick<Features, 'newsFor'>;
}

/** The one road: join a retry, judge, ask, wait for a turn, judge again, record, run once, record. */
export class Gate {
  /** For each session, resolves once all the changes that it has asked for so far are ready to be judged. */
  private readonly arrivals = new WeakMap<Session, Promise<unknown>>();

  constructor(private readonly services: Services) {}

  /** How an agent comes in. G3: a retry joins the request that it repeats, instead of running again. */
  submit(request: AgentRequest, retry?: Retry): Call {
    return this.services.retries.joinOrStart(request, (asked) => this.start(request, asked), retry);
  }

  /** How a person comes in. It throws if the action fails. */
  async perform(request: PersonRequest): Promise<Result> {
    const result = await this.start(request).ended;
    if (result.code) throw new ReinsError(result.code, result.message ?? '');
    return result;
  }

  /** G5: input that never became an intent is recorded too. */
  refuse(request: Omit<AgentRequest, 'intent'>, attempt: string, cause: unknown): Promise<Result> {
    return new OpenTrace(this.services.recorder, request, attempt).end({ error: toReinsError(cause) });
  }

  private start(request: Request, asked = fingerprint(request.intent)): Call {
    const { recorder, calls } = this.services;
    const trace = new OpenTrace(recorder, request, request.intent);
    return calls.track(new Call(request, asked, trace, recorder.clock, (call) => this.pass(call)));
  }

  /** Never rejects: whatever happens becomes a recorded result. */
  private async pass(call: Call): Promise<Result> {
    const outcome: Outcome = await this.carryOut(call)
      .catch((error: unknown) =>
        error instanceof EndedElsewhere ? error.outcome : { error: toReinsError(error) },
      )
      .then((given) => this.services.guard.settle(call, given))
      .catch((error: unknown) => ({ error: toReinsError(error) }));
    if (call.trace.mayChangeThings) this.services.review.noteChange(call);
    const notice = this.newsFor(call.request);
    return call.trace.end(notice ? { ...outcome, data: { ...outcome.data, notice } } : outcome);
  }

  /** Only a result of Reins' own that goes straight to the agent can carry news. A hook's reply takes its own. */
  private newsFor(request: Request): string | undefined {
    if (!isFromAgent(request) || request.sentBy || request.runner !== REINS) return undefined;
    return authorityOf(request.intent.action) === 'tool'
      ? this.services.features.newsFor(request.session)
      : undefined;
  }

  private async carryOut(call: Call): Promise<Outcome> {
    const { guard, review, pause } = this.services;
    const { request, trace } = call;
    guard.countTowardsCeiling(request);
    const arriving = this.arrivalOf(call);
    if (arriving) await arriving;
    // What a script or a command sends is part of work under way, so it waits for the pause to end instead.
    if (isFromAgent(request) && pause.isOn && !request.sentBy) throw paused();

    const judgement = await this.judge(request);
    const { inspection, place, ruling } = judgement;
    await trace.judged(judgement);
    call.lapsesWith(inspection.lapses, place?.lapses);
    if (ruling.verdict.effect === 'deny') throw deniedByPolicy(ruling);
    if (!isHarmless(call, judgement)) guard.refuseRepeat(call);

    const judgeAgain = () => this.judge(request);
    const approval = needsApproval(judgement) ? await review.ask(call, judgement, judgeAgain) : undefined;

    const outcome = await this.runInTurn(call, judgement, approval, approval !== undefined);
    return outcome.followUp?.((intent) => this.invoke(call, intent)) ?? outcome;
  }

  /** A large request takes a while to mask, and a smaller change that its session sends next must not overtake it. */
  private arrivalOf({ request, trace: { learning, effect } }: Call): Promise<unknown> | undefined {
    if (!isFromAgent(request) || effect === 'read') return learning;
    const earlier = this.arrivals.get(request.session);
    if (!learning && !earlier) return undefined;
    const all = Promise.allSettled([earlier, learning]).then(() => {
      if (this.arrivals.get(request.session) === all) this.arrivals.delete(request.session);
    });
    this.arrivals.set(request.session, all);
    return all.then(() => learning);
  }

  /** G2: after any wait the whole judgement is made again. If that calls for another lock, or a pause has begun, it waits again. */
  private async runInTurn(
    call: Call,
    earlier: Judgement,
    approval: Approval | undefined,
    waited: boolean,
  ): Promise<Outcome> {
    const { scheduler, pause } = this.services;
    const { request, trace, signal } = call;
    const held = pause.holdsBack(call);
    await pause.over(call);
    const readied = isFromAgent(request) && (await request.runner.ready?.(signal, permitOf(call, earlier)));
    if (!isFromAgent(request) && pause.isOn && scheduler.isLocked(needsOf(earlier)))
      throw lockedDuringPause();
    const turn = await scheduler.take(needsOf(earlier), call.entrant());
    let judgement = earlier;
    try {
      if (turn.waited) trace.step('left the queue');
      const revalidates = waited || held || readied || turn.waited;
      if (revalidates) judgement = await this.revalidate(call, approval);
      if (turn.covers(needsOf(judgement))) {
        const operation = await (approval?.prepare(judgement) ?? judgement.inspection.prepare());
        if (revalidates) trace.step('revalidated');
        if (!pause.holdsBack(call)) return await this.run(call, judgement, operation, turn);
      }
    } finally {
      turn.end();
    }
    return this.runInTurn(call, judgement, approval, true);
  }

  private async run(call: Call, judgement: Judgement, operation: Operation, turn: Turn): Promise<Outcome> {
    const { trace, signal } = call;
    signal.throwIfAborted();
    if (!isHarmless(call, judgement)) await trace.starting(operation);
    signal.throwIfAborted();
    if (trace.mayChangeThings) this.services.retries.noteChange(call);
    return operation.run(this.runOf(call, judgement, operation, turn));
  }

  private async judge(request: Request): Promise<Judgement> {
    const { sessions, judge } = this.services;
    if (isFromAgent(request)) sessions.assertLive(request.session);
    return judge.judge(request);
  }

  private async revalidate(call: Call, approval: Approval | undefined): Promise<Judgement> {
    const judgement = await this.judge(call.request);
    // An approved trace keeps the verdict that a person was asked about.
    if (!approval) await call.trace.judged(judgement);
    if (judgement.ruling.verdict.effect === 'deny') throw deniedByPolicy(judgement.ruling);
    if (!approval && needsApproval(judgement)) throw stale('It now needs approval.');
    return judgement;
  }

  private runOf(call: Call, judgement: Judgement, operation: Operation, turn: Turn): Run {
    const { trace, signal } = call;
    const { id, decision } = trace.trace;
    return {
      traceId: id,
      traceparent: `00-${trace.trace.trace_id}-${id}-01`,
      sessionId: trace.trace.session_id,
      decision,
      permit: permitOf(call, judgement),
      signal,
      pause: this.services.pause.of(call),
      budget: isFromAgent(call.request) ? call.request.budget : undefined,
      mask: trace.mask,
      askingElsewhere: (where, lifetimeMs) => this.services.review.mirror(call, operation, where, lifetimeMs),
      invoke: (intent, lapses) => this.invoke(call, intent, { lapses, turn }),
      ended: () => call.ended,
      stepAside: () => turn.end(),
      step: (name, detail) => trace.step(name, detail),
      progress: (report) => call.progress(report),
      showMeanwhile: (soFar) => (call.soFar = soFar),
    };
  }

  /** Sends a child intent through the gate. While a person is being asked about it, its parent holds no lock. */
  private async invoke(
    parent: Call,
    intent: Intent,
    { lapses, turn }: { lapses?: AbortSignal; turn?: Turn } = {},
  ): Promise<Result> {
    const { request, trace } = parent;
    if (!isFromAgent(request)) throw new ReinsError('UNSUPPORTED', "A person's action cannot start another.");
    // G5: a child may change things, so its parent is on record first.
    await trace.starting();
    const { id, trace_id, summary, description } = trace.trace;
    const { session } = request;
    const child = this.start({
      intent,
      session,
      runner: REINS,
      parent: { id, trace_id },
      within: withinOf(request),
      sentBy: summary,
      description,
    });
    const giveWayIfAsking = () => parent.waitsForPerson && turn?.giveWay();
    const result = await parent.adopt(child, lapses, giveWayIfAsking);
    // Only a result of Reins' own that is still to come can carry what the reviewer said of the child.
    for (const comment of child.trace.comments) {
      if (request.runner === REINS && !trace.isEnding) trace.comments.push(comment);
      else this.services.lateComments.keep(session, child.trace.trace.summary, comment);
    }
    if (!child.signal.aborted && !parent.waitsForPerson) await turn?.resume();
    giveWayIfAsking();
    return result;
  }
}

function permitOf({ trace }: Call, { ruling }: Judgement): Run['permit'] {
  const { decision, verdict } = trace.trace;
  if (decision) return { explicit: true, reason: 'A person approved this in Reins.' };
  return {
    explicit: ruling.parts.every((part) => part.verdict?.by !== 'mode'),
    reason: verdict?.reason ?? '',
  };
}

/** A read that Reins makes on this machine. It needs no record before it runs, since its result passes through here. */
function isHarmless({ trace }: Call, { inspection }: Judgement): boolean {
  const reads = inspection.parts.every(({ kind, implied }) => kind === 'read' || implied);
  return reads && trace.effectOf(inspection) === 'read' && trace.trace.runner === 'reins';
}

function needsOf({ inspection: { exclusive, queue, pool }, root }: Judgement): Needs {
  return { lock: exclusive ? root : queue, pool };
}
