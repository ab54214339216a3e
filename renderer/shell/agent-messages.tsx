import { X } from 'lucide-react';
import type { Message } from '../../shared/console/messages';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

/** What agents wanted to say, until it is dismissed. It floats, so that it never moves a card under the pointer. */
export function AgentMessages() {
  const { data: messages = [] } = useQuery('messages', {});
  return (
    <div className="agent-messages" aria-live="polite">
      {messages.length > 1 && <p className="muted">{messages.length} messages</p>}
      {messages.toReversed().map((message) => (
        <AgentMessage key={message.id} {...message} />
      ))}
    </div>
  );
}

function AgentMessage({ id, agent, sessionId, text }: Message) {
  const dismiss = useAction(() => call('dismissMessage', { id }));
  return (
    <div className="agent-message" role="group" aria-label="Message from an agent">
      <p className="muted">
        The agent{' '}
        <Link to={{ screen: 'sessions', item: sessionId }}>
          <SafeText text={agent} />
        </Link>{' '}
        says:
      </p>
      <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => dismiss.run()} />
      <blockquote tabIndex={0}>
        “<SafeText text={text} />”
      </blockquote>
      <Failure of={dismiss} />
    </div>
  );
}
