import { messageOf, ReinsError, toReinsError } from '../../../shared/errors';
import { sign, verify } from '../../../shared/signature';
import type { Decision, Result } from '../../../shared/trace';
import type { Approvals } from '../approvals/approvals';
import type { Inspection, Outcome, Operation } from './executor';
import type { Grants } from '../policy/grants';
import type { Preferences } from '../sessions/preferences';
import type { Sessions } from '../sessions/sessions';
import { sha256 } from '../../base/digest';
import type { Judge, Judgement } from './judge';
import type { LoopGuard } from './loop-guard';
import { PagePrompt } from './page-prompt';
import { type Passage, questionOf } from './passage';
import { fingerprint, type Handover, type Request } from './request';
import type { Scheduler } from './scheduler';

interface Services {
  judge: Judge;
  grants: Grants;
  approvals: Approvals;
  scheduler: Scheduler;
  guard: LoopGuard;
  sessions: Sessions;
  preferences: Preferences;
  approvalKey: Uint8Array;
}

/** Leave to run. `seal` binds a person's approval to what they were shown. */
interface Permit extends Judgement {
  seal?: string;
}

/** The one road: validate, decide, ask, revalidate, record, run once, record. */
export class Gate {
  constructor(private readonly services: Services) {}

  /** Never rejects: whatever happens becomes a recorded result. */
  async pass(passage: Passage): Promise<Result> {
    const { client } = passage.request;
    try {
      const permit = await this.authorize(passage);
      return this.settle(
        passage,
        await (client ? this.handOver(passage, permit, client) : this.execute(passage, permit)),
      );
    } catch (error) {
      if (client?.reported) passage.trace.step('answered in the client');
      return this.settle(passage, client?.reported ?? { error: toReinsError(error) });
    }
  }

  private async authorize(passage: Passage): Promise<Permit> {
    const { request, trace } = passage;
    const { guard, approvalKey } = this.services;
    guard.countTowardsCeiling(request);
    const judgement = await this.judge(request);
    const { inspection, place, ruling } = judgement;
    if (place) trace.enter(place);
    trace.judged(inspection, ruling.verdict);
    for (const signal of [inspection.lapses, place?.lapses]) if (signal) passage.lapsesWith(signal);
    if (request.by) trace.answered({ outcome: 'approved', ...request.by });
    if (ruling.verdict.effect === 'deny') throw deniedByPolicy(judgement);
    if (!isHarmless(passage, inspection)) guard.refuseRepeat(request);
    if (!needsApproval(judgement)) return judgement;

    const plan = await inspection.prepare();
    guard.refuseJustDenied(request, plan.basis?.state);
    const seal = sign(bindingOf(request, inspection, plan), approvalKey);
    const decision = await this.ask(passage, judgement, plan, seal);
    if (decision.outcome === 'approved') return { ...judgement, seal };
    guard.noteDenial(request, plan.basis?.state, decision);
    throw deniedByPerson(decision);
  }

  private async execute(passage: Passage, { inspection, place, seal }: Permit): Promise<Outcome> {
    const { request, trace, signal } = passage;
    const { session } = request;
    const lock = inspection.exclusive ? (place?.workspace ?? session.workspace)?.root : inspection.queue;
    const entrant = { agent: session.agent.id, label: `${session.name}, to ${trace.trace.summary}`, signal };

    const outcome = await this.services.scheduler.inTurn(
      { lock, pool: inspection.pool },
      entrant,
      async (waited) => {
        if (waited) trace.step('left the queue');
        const plan = seal || waited ? await this.revalidate(request, seal) : await inspection.prepare();
        if (seal || waited) trace.step('revalidated');
        signal.throwIfAborted();
        if (!isHarmless(passage, inspection)) trace.starting(() => plan.preview?.());
        return this.run(passage, plan);
      },
    );
    return outcome.followUp?.((intent) => passage.invoke(intent)) ?? outcome;
  }

  /** A client runs it with no lock, no sandbox and no hardening, so a mode's default is not passed on as an allow. */
  private async handOver(
    { request, trace, signal }: Passage,
    { inspection, ruling, seal }: Permit,
    client: Handover,
  ): Promise<Outcome> {
    await client.present(signal);
    if (seal) await this.revalidate(request, seal);
    const plan = seal || trace.effect === 'read' ? undefined : await inspection.prepare();
    signal.throwIfAborted();
    trace.starting(() => plan?.preview?.());
    const explicit = seal !== undefined || ruling.parts.every(({ verdict }) => verdict?.by !== 'mode');
    return client.release(
      explicit,
      seal ? 'A person approved this in Reins.' : (trace.trace.verdict?.reason ?? ''),
      signal,
    );
  }

  private settle({ request, trace }: Passage, outcome: Outcome): Result {
    // A refusal may be lifted at any moment, so only what went ahead can be a loop.
    if (outcome.error?.status === 'denied') return trace.end(outcome);
    return trace.end(
      this.services.guard.settle(request, outcome, {
        started: trace.started,
        mutated: trace.started && trace.effect !== 'read',
      }),
    );
  }

  private judge(request: Request): Promise<Judgement> {
    const { sessions, preferences, judge } = this.services;
    sessions.assertLive(request.session);
    if (preferences.paused && !request.by) throw paused();
    return judge.judge(request);
  }

  private async ask(
    passage: Passage,
    { ruling, policy }: Judgement,
    plan: Operation,
    seal: string,
  ): Promise<Decision> {
    const { approvals, grants } = this.services;
    const { request, trace } = passage;
    approvals.assertRoom(request.session.agent.id);
    const question = questionOf(passage, trace.asking(plan.preview?.() ?? []));
    const files = plan.basis?.files;
    const holds = () =>
      this.revalidate(request, seal).then(
        () => true,
        (error: unknown) => toReinsError(error).code !== 'APPROVAL_STALE',
      );
    const offer = grants.offer(request.session, ruling, policy);
    const decision = await approvals.ask({
      ...question,
      card: { ...question.card, choices: plan.choices },
      offer,
      basis: files && { files, holds },
    });
    trace.answered(decision);
    return decision;
  }

  /** G2: after any wait, everything is validated and decided again, and must be what was approved. */
  private async revalidate(request: Request, seal: string | undefined): Promise<Operation> {
    const judgement = await this.judge(request);
    const { inspection, ruling } = judgement;
    if (ruling.verdict.effect === 'deny') throw deniedByPolicy(judgement);
    if (!seal) {
      if (needsApproval(judgement)) throw stale('It now needs approval.');
      return inspection.prepare();
    }

    let plan: Operation;
    try {
      plan = await inspection.prepare();
    } catch (error) {
      throw stale(messageOf(error));
    }
    if (!verify(bindingOf(request, inspection, plan), seal, this.services.approvalKey)) {
      throw stale('It is no longer what the reviewer was shown.');
    }
    return plan;
  }

  private async run(passage: Passage, plan: Operation): Promise<Outcome> {
    const { trace, signal } = passage;
    const prompt = new PagePrompt(this.services.approvals, passage, plan);
    let outcome: Outcome | undefined;
    try {
      return (outcome = await plan.run({
        traceId: trace.trace.id,
        decision: trace.trace.decision,
        signal,
        awaitPage: (user) => prompt.show(user),
        invoke: (intent, lapses) => passage.invoke(intent, lapses),
        step: (name, detail) => trace.step(name, detail),
        progress: (report) => passage.progress(report),
      }));
    } finally {
      prompt.close(outcome);
    }
  }
}

/** A read on this machine. It needs no record before it runs. */
function isHarmless({ trace }: Passage, { parts }: Inspection): boolean {
  return trace.effect === 'read' && parts.every(({ kind, implied }) => kind === 'read' || implied);
}

function needsApproval({ ruling: { verdict, parts }, inspection }: Judgement): boolean {
  const askedByRule = () => parts.some(({ matched }) => matched.some(({ effect }) => effect === 'ask'));
  return verdict.effect === 'ask' && (!inspection.confirmsItself || askedByRule());
}

function bindingOf({ intent, session }: Request, { parts }: Inspection, { basis }: Operation): string {
  return sha256(JSON.stringify([fingerprint(intent), session.agent.id, session.id, parts, basis?.state]));
}

function paused(): ReinsError {
  return new ReinsError('PAUSED', 'A person has paused all agents. Stop, and tell the user.');
}

function deniedByPolicy({ ruling }: Judgement): ReinsError {
  return new ReinsError(
    'POLICY_DENIED',
    `${ruling.verdict.reason} Do not retry or work around it; tell the user if it is needed.`,
  );
}

function deniedByPerson({ comment }: Decision): ReinsError {
  const advice = comment ? `Their comment: ${comment}` : 'Do not retry; ask the user what they want instead.';
  return new ReinsError('REVIEWER_DENIED', `The reviewer denied this. ${advice}`, { comment });
}

function stale(detail: string): ReinsError {
  return new ReinsError(
    'APPROVAL_STALE',
    `Things changed while this waited, so it did not run. ${detail} Look again, then ask anew.`,
  );
}
