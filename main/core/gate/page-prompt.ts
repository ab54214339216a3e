import { ReinsError } from '../../../shared/errors';
import type { Approvals } from '../approvals/approvals';
import { osAccount } from '../../platform/account';
import type { Outcome, Operation } from './executor';
import { type Passage, questionOf } from './passage';

/** Shows in Reins that a page is asking its user, so that a prompt in a hidden tab is not missed. */
export class PagePrompt {
  private open?: { user: string; closer: AbortController };

  constructor(
    private readonly approvals: Approvals,
    private readonly passage: Passage,
    private readonly plan: Operation,
  ) {}

  show(user = "the page's user"): void {
    if (this.open) return;
    this.open = { user, closer: new AbortController() };
    // With no room for a card, or no way to record one, the page's own prompt still stands.
    this.mirror(this.open.closer.signal).catch(() => {});
  }

  /** The page's answer is all that Reins learns of the decision. */
  close(outcome?: Outcome): void {
    if (!this.open) return;
    this.open.closer.abort();
    if (!outcome) return;
    const denied = outcome.error?.code === 'PERMISSION_DENIED';
    const person = { reviewer: this.open.user, os_account: osAccount(), channel: 'page' } as const;
    this.passage.trace.answered({ outcome: denied ? 'denied' : 'approved', ...person });
  }

  private async mirror(signal: AbortSignal): Promise<void> {
    const { passage } = this;
    const question = questionOf(passage, passage.trace.asking(this.plan.preview?.() ?? [], 'in the page'));
    const denial = await this.approvals.ask({
      ...question,
      card: { ...question.card, waitingInPage: true },
      signal,
    });
    passage.trace.answered(denial);
    passage.abort(
      new ReinsError('REVIEWER_DENIED', `The reviewer withdrew this. ${denial.comment ?? ''}`.trim()),
    );
  }
}
