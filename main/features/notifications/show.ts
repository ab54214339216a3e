import type { Clock } from '../../../shared/clock';
import type { Message } from '../../../shared/console/messages';
import { ReinsError } from '../../../shared/errors';
import { MINUTE } from '../../../shared/limits';
import { RateLimit } from '../../base/rate-limit';
import type { Executor } from '../../core/gate/executor';
import type { Redactor } from '../../core/secrets/redactor';

const MOST_A_MINUTE = 10;

export function showNotification(
  show: (message: Omit<Message, 'id'>) => void,
  redactor: Redactor,
  clock: Clock,
): Executor<'notification/show'> {
  const rate = new RateLimit(MOST_A_MINUTE, MINUTE, clock);
  return ({ title, body }, { session: { id, agent }, workspace }) => {
    // One line, so that it cannot draw anything that looks like Reins' own words beneath it.
    const text = (body ? `${title}: ${body}` : title).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ');
    return {
      summary: `show you the message “${text}”`,
      parts: [{ action: 'notification/show', kind: 'other', fields: {}, suggest: {} }],
      prepare: () => ({
        preview: () => [{ kind: 'code', label: 'Message', text }],
        run() {
          if (!rate.take(agent.id)) {
            throw new ReinsError('RATE_LIMITED', `An agent may show ${MOST_A_MINUTE} messages a minute.`, {
              retry_after_ms: rate.waitMs(agent.id),
            });
          }
          show({ agent: agent.name, sessionId: id, text: redactor.maskFor(workspace?.root)(text) });
          return {};
        },
      }),
    };
  };
}
