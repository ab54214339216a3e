import { clip } from '../../../shared/clip';
import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import { sign, verify } from '../../../shared/signature';
import { covers, describeRequirements } from '../../../shared/team/requirements';
import type { Decision } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Approvals } from '../approvals/approvals';
import { modeOffer, type Offer } from '../approvals/offers';
import type { Prospect, Question } from '../approvals/open-card';
import type { GrantOffer, Grants } from '../policy/grants';
import { maskAll } from '../secrets/redactor';
import type { Modes } from '../sessions/modes';
import type { Turns } from '../sessions/turns';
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

/** The session's page has all of it. */
const LONGEST_PROMPT = 2000;

interface Services {
  approvals: Approvals;
  grants: Grants;
  guard: LoopGuard;
  modes: Modes;
  turns: Turns;
  /** Signs approvals. */
  key: Uint8Array;
}

/** The gate's step of putting a call before a person. */
export class Review {
  constructor(private readonly services: Services) {}

  /** G4: it resolves only if a person approves. `judgeAgain` keeps the card up to date. */
  async ask(call: Call, judgement: Judgement, judgeAgain: () => Promise<Judgement>): Promise<Approval> {
    const { approvals, grants, guard, modes } = this.services;
    const { request, trace } = call;
    const { ruling, policy, inspection } = judgement;
    if (!isFromAgent(request) || !policy) throw new Error("Only an agent's request can need approval.");
    const { session } = request;
    const operation = await inspection.prepare();
    const state = operation.basis?.state;
    const { reviewers: needed, reason } = ruling.verdict;
    if (needed && operation.form) {
      const cause = 'Its form can be filled in only at this device, where no reviewer can approve it.';
      throw new ReinsError('POLICY_DENIED', `${reason} ${cause}`);
    }
    guard.refuseJustDenied(request, state);
    approvals.assertRoom(session.agent.id);

    const approval = this.bind(request, judgement, operation);
    const question = this.questionOf(call, await trace.asking(operation));
    const grantOffer = grants.offer(session, ruling, policy);
    const { decision, stale: wasStale } = await approvals.ask({
      ...question,
      card: {
        ...question.card,
        choices: operation.choices,
        form: maskAll(operation.form?.fields, trace.mask),
        reviewers: needed && { needed, approvedBy: [] },
      },
      counted: operation.form ? undefined : (ballot) => trace.counted(ballot),
      takeAnswers: operation.form?.take,
      grants: grantOffer,
      offer: lastingOffer(operation, grantOffer) ?? modeOffer(modes, session, inspection.parts, policy),
      basis: operation.basis,
      prospect: () => prospectOf(approval, judgeAgain, needed !== undefined),
    });
    trace.answered(decision);
    if (decision.outcome === 'approved') return approval;
    if (!wasStale) guard.noteDenial(request, state, decision);
    throw deniedByPerson(decision, wasStale);
  }

  /** What a session has just changed, such as its plan, may be what its own cards show. Files are watched instead. */
  noteChange({ trace: { trace } }: Call): void {
    this.services.approvals.check(
      ({ card, basis }) => card.sessionId === trace.session_id && basis !== undefined && !basis.files,
    );
  }

  /** A prompt in a hidden tab is easily missed, so it gets a card too. Gives what closes that card. */
  mirror(call: Call, operation: Operation, where: string, lifetimeMs: number): (decision?: Decision) => void {
    const closed = new AbortController();
    const show = async () => {
      const question = this.questionOf(call, await call.trace.asking(operation, where));
      const card = { ...question.card, waitingInPage: true } as const;
      const { decision: denial } = await this.services.approvals.ask({
        ...question,
        card,
        lifetimeMs,
        signal: closed.signal,
      });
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
    const signature = sign(bindingOf(shown, operation), this.services.key);
    return {
      prepare: async (judgement) => {
        const { reviewers = [] } = judgement.ruling.verdict;
        if (!covers(shown.ruling.verdict.reviewers ?? [], reviewers))
          throw stale(`A rule now requires approval by ${describeRequirements(reviewers)}.`);
        let fresh: Operation;
        try {
          fresh = await judgement.inspection.prepare();
        } catch (cause) {
          const error = toReinsError(cause);
          throw error.code === 'INTERNAL' ? error : stale(error.message);
        }
        if (verify(bindingOf(judgement, fresh), signature, this.services.key)) return fresh;
        throw stale('It is no longer what the reviewer was shown.');
      },
    };
  }

  /** What a person is asked about a call. It is all taken from records that have masked it. */
  private questionOf(call: Call, preview: Block[]): Question {
    const { request, trace } = call;
    const { id, agent, session, session_id, scope, summary, intent, verdict, description, turn } =
      trace.trace;
    const prompt = this.services.turns.promptOf(session_id, turn);
    return {
      card: {
        ...{ id, agent, session, scope, summary, intent, description },
        sessionId: session_id,
        reason: verdict?.reason ?? '',
        prompt: prompt && clip(prompt, LONGEST_PROMPT),
        sentBy: isFromAgent(request) ? request.sentBy : undefined,
      },
      preview,
      asker: call.entrant().agent,
      signal: call.signal,
      opened: (card) => trace.cardOpened(card),
      result: call.ended,
    };
  }
}

async function prospectOf(
  approval: Approval,
  judgeAgain: () => Promise<Judgement>,
  needsReviewers: boolean,
): Promise<Prospect> {
  try {
    const judgement = await judgeAgain();
    const { effect } = judgement.ruling.verdict;
    if (effect !== 'deny') await approval.prepare(judgement);
    // Reviewers who have been asked stay needed, whatever the rules have come to allow.
    const stillAsks = effect === 'ask' || (effect === 'allow' && needsReviewers);
    return { stale: false, ruled: stillAsks ? undefined : effect };
  } catch (error) {
    // These pass, and say nothing about the request.
    return { stale: !['INTERNAL', 'POLICY_BROKEN'].includes(toReinsError(error).code) };
  }
}

function lastingOffer({ lasting }: Operation, grants: GrantOffer | undefined): Offer | undefined {
  return (
    lasting &&
    grants && { ...lasting, take: (by) => grants.accept({ for: 'always', grants: lasting.rules }, by) }
  );
}
