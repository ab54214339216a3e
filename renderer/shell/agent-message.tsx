import { useConsole } from '../console/store';
import { Button } from '../ui/button';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

/** The latest thing that an agent wanted to say. It floats, so that it never moves a card under the pointer. */
export function AgentMessage() {
  const message = useConsole((state) => state.message);
  if (!message) return null;
  return (
    <aside className="agent-message" aria-label="Message from an agent">
      <Notice
        tone="neutral"
        action={<Button onClick={() => useConsole.setState({ message: undefined })}>Dismiss</Button>}
      >
        The agent <SafeText text={message.agent} /> says: “<SafeText text={message.text} />”
      </Notice>
    </aside>
  );
}
