import { CircleStop } from 'lucide-react';
import type { BackgroundCommandView } from '../../shared/console/shell';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { FoldedText } from '../ui/folded';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { Time } from '../ui/time';

export function BackgroundCommands() {
  const commands = useQuery('backgroundCommands', {});
  const { data: running = [] } = commands;
  return (
    <>
      <Failure of={commands} />
      {running.length > 0 && (
        <Section title="Background commands" description="Agents started these, and they have no time limit.">
          <ul className="panel background-commands">
            {running.map((command) => (
              <CommandRow key={command.handle} {...command} />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function CommandRow({ handle, command, agent, session, confined, startedAt }: BackgroundCommandView) {
  const stop = useAction(() => call('stopBackgroundCommand', { handle }));
  return (
    <li>
      <div className="panel-row">
        <div className="grow">
          <code>
            <FoldedText text={command} />
          </code>
          <p className="muted">
            <SafeText text={agent} />, in session <SafeText text={session} /> · started{' '}
            <Time at={startedAt} />
          </p>
        </div>
        <Badge tone={confined ? 'good' : 'warn'}>{confined ? 'Sandboxed' : 'Not sandboxed'}</Badge>
        <Button variant="danger" icon={CircleStop} busy={stop.busy} onClick={() => stop.run()}>
          Stop
        </Button>
      </div>
      <Failure of={stop} />
    </li>
  );
}
