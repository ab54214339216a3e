import type { Message, messageMethods } from '../../../shared/console/messages';
import { randomId } from '../../base/digest';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { showNotification } from './show';

/** Past this many, an agent's own oldest message gives way, and never another agent's. */
const KEPT_PER_AGENT = 20;

export function startNotifications({
  host,
  changes,
  redactor,
  clock,
}: Needs<'host' | 'changes' | 'redactor' | 'clock'>): Feature {
  let messages: Message[] = [];
  const drop = (id: string | undefined) => {
    messages = messages.filter((message) => message.id !== id);
    changes.announce('messages');
  };
  const show = (message: Omit<Message, 'id'>) => {
    const { agent, sessionId, text } = message;
    messages.push({ ...message, id: randomId() });
    drop(messages.filter((other) => other.agent === agent).at(-KEPT_PER_AGENT - 1)?.id);
    host.notify({
      title: `Message from the agent ${agent}`,
      body: `“${text}”`,
      to: { screen: 'sessions', item: sessionId },
    });
  };
  const methods: Handlers<typeof messageMethods> = {
    messages: () => messages,
    dismissMessage: ({ id }) => drop(id),
  };
  return { actions: { 'notification/show': { reins: showNotification(show, redactor, clock) } }, methods };
}
