import { useState } from 'react';
import type { Status } from '../../shared/console/app';
import type { WorkspaceView } from '../../shared/console/sessions';
import { setConnectingAgent, showScreen, useConsole } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Select } from '../ui/field';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { type Choice, ClientChange } from './client-change';
import { ClientList } from './client-list';
import { HttpSetup, StdioSetup } from './client-setup';
import { StartAtLogin } from './start-at-login';
import { WorkspaceForm } from './workspace-form';

const TRANSPORTS = [
  { value: 'stdio', label: 'Command (stdio)' },
  { value: 'http', label: 'HTTP with a token' },
] as const;

const close = () => setConnectingAgent(false);

export function ConnectDialog({ status }: { status: Status }) {
  const [workspace, setWorkspace] = useState<WorkspaceView>();
  return (
    <Dialog title="Connect an agent" onClose={close}>
      <div className="connect-steps">
        <Section
          title="1. Choose a workspace"
          description={
            workspace ? <SafeText text={workspace.root} /> : 'The folder that the agent will work in.'
          }
          actions={workspace && <Button onClick={() => setWorkspace(undefined)}>Change</Button>}
        >
          {!workspace && <WorkspaceChoice onChoose={setWorkspace} />}
        </Section>
        {workspace ? (
          <ClientSteps key={workspace.id} workspace={workspace} mcpUrl={status.mcpUrl} />
        ) : (
          <>
            <Section title="2. Add Reins to your client">{null}</Section>
            <Section title="3. Start the client">{null}</Section>
          </>
        )}
      </div>
    </Dialog>
  );
}

function ClientSteps({ workspace, mcpUrl }: { workspace: WorkspaceView; mcpUrl: string }) {
  const [via, setVia] = useState<'stdio' | 'http'>('stdio');
  const [choice, setChoice] = useState<Choice & { steps?: string[] }>();
  const workspaceId = workspace.id;
  const back = () => setChoice(undefined);

  if (!choice)
    return (
      <>
        <Section title="2. Add Reins to your client" description="You see the change before it is made.">
          <ClientList workspaceId={workspaceId} onChoose={setChoice} />
        </Section>
        <Section
          title="Or to any other MCP client"
          actions={<Select label="Connection" value={via} options={TRANSPORTS} onChange={setVia} />}
        >
          {via === 'stdio' ? (
            <StdioSetup workspaceId={workspaceId} />
          ) : (
            <HttpSetup workspaceId={workspaceId} mcpUrl={mcpUrl} />
          )}
        </Section>
        <Section title="3. Start the client">
          <Arrival workspace={workspace} />
        </Section>
      </>
    );

  const { client, connect, steps } = choice;
  if (!steps)
    return (
      <Section title={`2. ${connect ? 'Connect' : 'Disconnect'} ${client.title}`}>
        <ClientChange
          {...choice}
          workspaceId={workspaceId}
          onBack={back}
          onDone={(steps) => setChoice({ ...choice, steps })}
        />
      </Section>
    );
  return (
    <>
      <Section
        title={`2. Reins was ${connect ? 'added to' : 'removed from'} ${client.title}`}
        actions={
          <Button autoFocus onClick={back}>
            All clients
          </Button>
        }
      >
        {connect && <StartAtLogin />}
      </Section>
      <Section title={connect ? '3. Start the client' : '3. Finish in the client'}>
        {steps.map((step) => (
          <p key={step}>{step}</p>
        ))}
        {connect && <Arrival workspace={workspace} />}
      </Section>
    </>
  );
}

function WorkspaceChoice({ onChoose }: { onChoose: (workspace: WorkspaceView) => void }) {
  const workspaces = useQuery('workspaces', {});
  return (
    <>
      <Failure of={workspaces} />
      {workspaces.data
        ?.filter(({ fate }) => !fate)
        .map((workspace) => (
          <div key={workspace.id} className="line">
            <code className="grow">
              <SafeText text={workspace.root} />
            </code>
            <Button aria-label={`Use ${workspace.root}`} onClick={() => onChoose(workspace)}>
              Use
            </Button>
          </div>
        ))}
      <WorkspaceForm onTrusted={onChoose} />
    </>
  );
}

function Arrival({ workspace }: { workspace: WorkspaceView }) {
  const [since] = useState(Date.now);
  const asking = useConsole((state) =>
    state.cards?.find((card) => !card.session && card.requestedAt >= since),
  );
  const connected = useQuery('agents', {}).data?.find(
    (agent) =>
      agent.workspace?.id === workspace.id && agent.sessions.some(({ startedAt }) => startedAt >= since),
  );

  function review() {
    showScreen('approvals');
    close();
  }

  if (asking)
    return (
      <Notice tone="accent" action={<Button onClick={review}>Review</Button>}>
        <SafeText text={asking.agent} /> asks to be admitted.
      </Notice>
    );
  if (connected)
    return (
      <Notice tone="good" action={<Button onClick={close}>Done</Button>}>
        <SafeText text={connected.name} /> is connected.
      </Notice>
    );
  return (
    <Notice tone="neutral">Waiting for it to connect. You can close this; it will still get through.</Notice>
  );
}
