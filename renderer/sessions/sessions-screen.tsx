import './sessions.css';
import { Bot, Plus } from 'lucide-react';
import type { Status } from '../../shared/console/app';
import type { AgentView } from '../../shared/console/sessions';
import { setConnectingAgent } from '../console/store';
import { useQuery } from '../console/use-query';
import { PagesSection } from '../pages/pages-section';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { Screen, Section } from '../ui/screen';
import { AgentPanel } from './agent-panel';
import { BackgroundCommands } from './background-commands';

export function SessionsScreen({ status }: { status: Status }) {
  const agents = useQuery('agents', {});
  return (
    <Screen title="Sessions">
      <Failure of={agents} />
      {agents.data && (
        <>
          <Agents agents={agents.data} modes={status.modes} />
          <BackgroundCommands />
          <PagesSection agents={agents.data} />
        </>
      )}
    </Screen>
  );
}

function Agents({ agents, modes }: { agents: AgentView[]; modes: Status['modes'] }) {
  const connect = (
    <Button variant="primary" icon={Plus} onClick={() => setConnectingAgent(true)}>
      Connect an agent
    </Button>
  );
  if (agents.length === 0) {
    return (
      <EmptyState icon={Bot} title="No agents yet" actions={connect}>
        Any MCP client can work through Reins, in a folder that you choose.
      </EmptyState>
    );
  }
  return (
    <Section
      title="Agents"
      description="Each connection is a session, with a mode of its own."
      actions={connect}
    >
      {agents.map((agent) => (
        <AgentPanel key={agent.id} agent={agent} modes={modes} />
      ))}
    </Section>
  );
}
