import type { Ending } from '../../shared/console/approvals';
import type { ErrorCode } from '../../shared/errors';
import type { Tone } from '../ui/badge';

/** An ending, in a person's words. */
interface Outcome {
  headline: string;
  detail: string;
  tone: Tone;
  /** It was approved, and yet it did not run. */
  isSetback?: true;
}

/** The messages that come with these codes are advice to the agent. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  APPROVAL_STALE: 'Things had changed since it was asked. The agent is told to look again.',
  APPROVAL_EXPIRED: 'Its time ran out.',
  POLICY_DENIED: 'A rule or its mode now denies it.',
  CANCELLED: 'It was cancelled or stopped, or its session ended.',
  REVOKED: 'Its agent was revoked.',
  SHUTDOWN: 'Reins stopped.',
};

export function outcomeOf({ decision, stale, result }: Ending, isHeldByPause: boolean): Outcome {
  const code = result?.code ?? (stale && !result ? 'APPROVAL_STALE' : undefined);
  const cause = (code && CAUSES[code]) ?? result?.message ?? '';
  if (!decision) {
    if (code === 'OUTCOME_UNKNOWN' && result?.message)
      return { headline: 'No longer waiting', detail: cause, tone: 'neutral' };
    if (result?.status === 'denied')
      return { headline: 'Withdrawn', detail: `${cause} Nothing ran.`, tone: 'neutral' };
    return {
      headline: 'Answered elsewhere',
      detail: 'It was answered in its client or its page.',
      tone: 'neutral',
    };
  }
  if (decision.outcome === 'denied')
    return {
      headline: 'Denied',
      detail: stale ? 'The agent is told to look again.' : 'Nothing ran.',
      tone: 'neutral',
    };
  if (result ? result.status === 'denied' : stale)
    return { headline: 'Approved, but it did not run', detail: cause, tone: 'warn', isSetback: true };
  if (!result) {
    const detail = isHeldByPause ? 'It waits until you resume the agents.' : 'It is under way.';
    return { headline: 'Approved', detail, tone: 'accent' };
  }
  if (result.status === 'ok') return { headline: 'Approved', detail: 'It is done.', tone: 'good' };
  if (code === 'OUTCOME_UNKNOWN')
    return { headline: 'Approved', detail: 'Nothing reported how it went.', tone: 'neutral' };
  return { headline: 'Approved, but it failed', detail: cause, tone: 'bad' };
}
