import './sessions.css';
import { Bot, Plus } from 'lucide-react';
import type { Status } from '../../shared/console/app';
import type { AgentView } from '../../shared/console/sessions';
import { useAddress } from '../console/navigation';
import { setConnectingAgent } from '../console/store';
import { useQuery } from '../console/use-query';
import { DemoHint } from '../demo/demo-hint';
import { StartDemo } from '../demo/demo-notice';
import { PagesSection } from '../pages/pages-section';
import { SessionPage } from '../session-page/session-page';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { Screen, Section } from '../ui/screen';
import { AgentPanel } from './agent-panel';
import { BackgroundCommands } from './background-commands';
import { SessionList } from './session-list';

export function SessionsScreen({ status }: { status: Status }) {
  const id = useAddress(({ item }) => item);
  return id ? <SessionPage key={id} id={id} /> : <AllSessions status={status} />;
}

function AllSessions({ status }: { status: Status }) {
  const agents = useQuery('agents', {});
  const demo = (
    <StartDemo variant="quiet">{status.demoUrl ? 'Run the demo again' : 'Run the demo'}</StartDemo>
  );
  return (
    <Screen title="Sessions" actions={demo}>
      <DemoHint />
      <SessionList />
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
      description="What each may do without asking. An open session can have a mode of its own."
      actions={connect}
    >
      {agents.map((agent) => (
        <AgentPanel key={agent.id} agent={agent} modes={modes} />
      ))}
    </Section>
  );
}
