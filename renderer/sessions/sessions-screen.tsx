import './sessions.css';
import { Bot, Plus } from 'lucide-react';
import type { Status } from '../../shared/console/app';
import { setConnectingAgent } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { Screen, Section } from '../ui/screen';
import { AgentPanel } from './agent-panel';

export function SessionsScreen({ status }: { status: Status }) {
  return (
    <Screen title="Sessions">
      <Agents status={status} />
    </Screen>
  );
}

function Agents({ status }: { status: Status }) {
  const agents = useQuery('agents', {}, 'sessions');
  const connect = (
    <Button variant="primary" icon={Plus} onClick={() => setConnectingAgent(true)}>
      Connect an agent
    </Button>
  );
  if (agents.data?.length === 0) {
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
      <Failure of={agents} />
      {agents.data?.map((agent) => (
        <AgentPanel key={agent.id} agent={agent} modes={status.modes} />
      ))}
    </Section>
  );
}
