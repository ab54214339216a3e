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
import { HttpSetup, StdioSetup } from './client-setup';
import { WorkspaceForm } from './workspace-form';

const TRANSPORTS = [
  { value: 'stdio', label: 'Command (stdio)' },
  { value: 'http', label: 'HTTP with a token' },
] as const;

const close = () => setConnectingAgent(false);

export function ConnectDialog({ status }: { status: Status }) {
  const [workspace, setWorkspace] = useState<WorkspaceView>();
  const [via, setVia] = useState<'stdio' | 'http'>('stdio');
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
        <Section
          title="2. Add Reins to your client"
          actions={
            workspace && <Select label="Connection" value={via} options={TRANSPORTS} onChange={setVia} />
          }
        >
          {workspace &&
            (via === 'stdio' ? (
              <StdioSetup workspaceId={workspace.id} />
            ) : (
              <HttpSetup workspaceId={workspace.id} mcpUrl={status.mcpUrl} />
            ))}
        </Section>
        <Section title="3. Start the client">{workspace && <Arrival workspace={workspace} />}</Section>
      </div>
    </Dialog>
  );
}

function WorkspaceChoice({ onChoose }: { onChoose: (workspace: WorkspaceView) => void }) {
  const workspaces = useQuery('workspaces', {}, 'sessions');
  return (
    <>
      <Failure of={workspaces} />
      {workspaces.data?.map((workspace) => (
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
  const connected = useQuery('agents', {}, 'sessions').data?.find(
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
