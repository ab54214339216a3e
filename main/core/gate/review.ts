import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import { sign, verify } from '../../../shared/signature';
import type { Decision } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Approvals, Question } from '../approvals/approvals';
import type { Grants } from '../policy/grants';
import type { Call } from './call';
import type { Operation } from './executor';
import type { Judgement } from './judge';
import type { LoopGuard } from './loop-guard';
import { deniedByPerson, stale } from './refusals';
import { type AgentRequest, fingerprint, isFromAgent } from './request';

/** A person's approval, bound to what they were shown. */
export interface Approval {
  /** G2: prepares the operation anew, and throws unless it is still the one that was approved. */
  prepare(judgement: Judgement): Promise<Operation>;
}

export function needsApproval({ ruling: { verdict, parts }, inspection }: Judgement): boolean {
  const askedByRule = () => parts.some(({ matched }) => matched.some(({ effect }) => effect === 'ask'));
  return verdict.effect === 'ask' && (!inspection.confirmsItself || askedByRule());
}

/** The gate's step of putting a call before a person. */
export class Review {
  constructor(
    private readonly approvals: Approvals,
    private readonly grants: Grants,
    private readonly guard: LoopGuard,
    private readonly key: Uint8Array,
  ) {}

  /** G4: it resolves only if a person approves. `judgeAgain` tells the card when it has gone stale. */
  async ask(call: Call, judgement: Judgement, judgeAgain: () => Promise<Judgement>): Promise<Approval> {
    const { request, trace } = call;
    const { ruling, policy } = judgement;
    if (!isFromAgent(request) || !policy) throw new Error("Only an agent's request can need approval.");
    const operation = await judgement.inspection.prepare();
    const { state, files } = operation.basis ?? {};
    this.guard.refuseJustDenied(request, state);
    this.approvals.assertRoom(request.session.agent.id);

    const approval = this.bind(request, judgement, operation);
    const holds = () =>
      judgeAgain()
        .then((again) => approval.prepare(again))
        .then(
          () => true,
          (error: unknown) => toReinsError(error).code !== 'APPROVAL_STALE',
        );
    const question = questionOf(call, await trace.asking(operation.preview?.() ?? []));
    const decision = await this.approvals.ask({
      ...question,
      card: { ...question.card, choices: operation.choices },
      offer: this.grants.offer(request.session, ruling, policy),
      basis: files && { files, holds },
    });
    trace.answered(decision);
    if (decision.outcome === 'approved') return approval;
    this.guard.noteDenial(request, state, decision);
    throw deniedByPerson(decision);
  }

  /** A prompt in a hidden tab is easily missed, so it gets a card too. Gives what closes that card. */
  mirror(call: Call, operation: Operation, where: string): (decision?: Decision) => void {
    const closed = new AbortController();
    const show = async () => {
      const question = questionOf(call, await call.trace.asking(operation.preview?.() ?? [], where));
      const card = { ...question.card, waitingInPage: true } as const;
      const denial = await this.approvals.ask({ ...question, card, signal: closed.signal });
      call.trace.answered(denial);
      call.abort(
        new ReinsError('REVIEWER_DENIED', `The reviewer withdrew this. ${denial.comment ?? ''}`.trim()),
      );
    };
    // With no room for a card, or no way to record one, the other prompt still stands.
    show().catch(() => {});
    return (decision) => {
      closed.abort();
      if (decision) call.trace.answeredElsewhere(decision);
    };
  }

  private bind({ intent, session }: AgentRequest, shown: Judgement, operation: Operation): Approval {
    const bindingOf = ({ inspection }: Judgement, { basis }: Operation) =>
      sha256(
        JSON.stringify([fingerprint(intent), session.agent.id, session.id, inspection.parts, basis?.state]),
      );
    const signature = sign(bindingOf(shown, operation), this.key);
    return {
      prepare: async (judgement) => {
        let fresh: Operation;
        try {
          fresh = await judgement.inspection.prepare();
        } catch (cause) {
          const error = toReinsError(cause);
          throw error.code === 'INTERNAL' ? error : stale(error.message);
        }
        if (verify(bindingOf(judgement, fresh), signature, this.key)) return fresh;
        throw stale('It is no longer what the reviewer was shown.');
      },
    };
  }
}

/** What a person is asked about a call. It is all taken from the trace, which has masked it. */
function questionOf(call: Call, preview: Block[]): Question {
  const { id, agent, session, session_id: sessionId, scope, summary, intent, verdict } = call.trace.trace;
  return {
    card: { id, agent, session, sessionId, scope, summary, intent, reason: verdict?.reason ?? '' },
    preview,
    asker: call.entrant().agent,
    signal: call.signal,
    opened: (card) => call.trace.cardOpened(card),
  };
}
