import type { Intent } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import type { Result } from '../../../shared/trace';
import type { Question } from '../approvals/approvals';
import type { Progress } from './executor';
import type { OpenTrace } from './open-trace';
import type { Request } from './request';

/** One request on its way through the gate. */
export interface Passage {
  request: Request;
  trace: OpenTrace;
  signal: AbortSignal;
  /** Withdraws it, or stops it if it is running. */
  abort(reason: unknown): void;
  /** Sends a child intent through the gate. */
  invoke(intent: Intent, lapses?: AbortSignal): Promise<Result>;
  /** Aborts it if `signal` aborts first. */
  lapsesWith(signal: AbortSignal): void;
  /** Passes the work's own report to the calls that are waiting. */
  progress(report: Progress): void;
}

/** What a person is asked about a passage. It is all taken from the trace, which has masked it. */
export function questionOf({ request, trace, signal }: Passage, preview: Block[]): Question {
  const { id, agent, session, scope, summary, intent, verdict } = trace.trace;
  const card = { id, agent, session, scope, summary, intent, reason: verdict?.reason ?? '' };
  return {
    card,
    preview,
    asker: request.session.agent.id,
    signal,
    opened: ({ expiresAt }) => (trace.answerBy = expiresAt),
  };
}
