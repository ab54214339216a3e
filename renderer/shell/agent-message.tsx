import { X } from 'lucide-react';
import { useConsole } from '../console/store';
import { Button } from '../ui/button';
import { SafeText } from '../ui/safe-text';

/** The latest thing that an agent wanted to say. It floats, so that it never moves a card under the pointer. */
export function AgentMessage() {
  const message = useConsole((state) => state.message);
  if (!message) return null;
  return (
    <aside className="agent-message" aria-label="Message from an agent" aria-live="polite">
      <p className="muted">
        The agent <SafeText text={message.agent} /> says:
      </p>
      <Button
        variant="quiet"
        icon={X}
        aria-label="Dismiss"
        onClick={() => useConsole.setState({ message: undefined })}
      />
      <blockquote tabIndex={0}>
        “<SafeText text={message.text} />”
      </blockquote>
    </aside>
  );
}
