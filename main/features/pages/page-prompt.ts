import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Run } from '../../core/gate/executor';
import { osAccount } from '../../platform/account';
import type { Needs } from '../services';
import type { Binding } from './gateway/bindings';
import { type PageResponse, PROMPT_TIMEOUT_MS } from './gateway/page-link';

/** The page's timer and its clock may differ by this much. */
const SLACK_MS = SECOND;

export type PromptNeeds = Needs<'clock' | 'alerts' | 'redactor'>;

/** A page's own prompt for one call: the card that mirrors it, and what is known of how it ended. */
export class PagePrompt {
  private closeCard?: ReturnType<Run['askingElsewhere']>;
  private expiresAt = Infinity;

  constructor(
    private readonly needs: PromptNeeds,
    private readonly run: Run,
    private readonly binding: Binding,
  ) {}

  opened(expiresAt = Infinity): void {
    const now = this.needs.clock.now();
    // A time that has passed comes from a clock that differs from this one, and says nothing.
    if (expiresAt > now) this.expiresAt = Math.min(this.expiresAt, expiresAt);
    this.closeCard ??= this.run.askingElsewhere(
      'in the page',
      Math.min(this.expiresAt - now, PROMPT_TIMEOUT_MS),
    );
  }

  /** Gives the error if the prompt lapsed, which a page reports just as it reports a person's no. */
  answered(response: PageResponse): ReinsError | undefined {
    const error = response.ok ? response.result.error : undefined;
    const denied = error?.code === 'PERMISSION_DENIED';
    const lapsed = denied && (error.expired === true || this.needs.clock.now() >= this.expiresAt - SLACK_MS);
    const reviewer = this.binding.userId ?? "the page's user";
    const outcome = denied ? 'denied' : 'approved';
    const decided = response.ok && !lapsed;
    this.closeCard?.(decided ? { outcome, reviewer, os_account: osAccount(), channel: 'page' } : undefined);
    if (!lapsed) return undefined;
    return new ReinsError(
      'APPROVAL_EXPIRED',
      'Nobody answered in the page in time, so it did not run. Ask again if it is still needed.',
    );
  }

  /** Pling's pages and gateways cannot withdraw a request, so only the person can close what is still open. */
  unanswered(summary: string, asks: boolean, cause: unknown): void {
    this.closeCard?.();
    const wasSent = cause instanceof ReinsError && cause.code === 'OUTCOME_UNKNOWN';
    if (!this.closeCard && !(asks && wasSent)) return;
    const { title, origin } = this.binding;
    this.needs.alerts.advise(
      promptAlert(this.run.traceId),
      this.needs.redactor.maskFor()(
        `${title} (${origin}) may still be asking whether to ${summary}. Reins cannot close that prompt, and approving it would run the action. Deny it in the page, or reload the tab.`,
      ),
      { screen: 'traces', item: this.run.traceId },
    );
  }
}

const promptAlert = (traceId: string) => `page-prompt ${traceId}`;

/** The page has answered a call that Reins had given up on, so its prompt is gone. */
export function noteLateAnswer({ alerts }: PromptNeeds, traceId: string, title: string, ran: boolean): void {
  alerts.advise(promptAlert(traceId), undefined);
  if (!ran) return;
  alerts.advise(
    `page-late ${traceId}`,
    `${title} carried out an action after Reins had given up on it. Check the page's data.`,
    { screen: 'traces', item: traceId },
  );
}
