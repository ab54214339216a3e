import { useState } from 'react';
import type { Output } from '../../shared/console/contract';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { Time } from '../ui/time';

function Snippet({ server }: { server: object }) {
  return (
    <CopyField label="MCP configuration" value={JSON.stringify({ mcpServers: { reins: server } }, null, 2)} />
  );
}

export function StdioSetup({ workspaceId }: { workspaceId: string }) {
  const command = useQuery('stdioCommand', { workspaceId });
  return (
    <>
      <p className="muted">Paste this into the client’s MCP settings. It holds no secret.</p>
      <Failure of={command} />
      {command.data && <Snippet server={command.data} />}
    </>
  );
}

/** The token lives in this component's state alone, and goes when it does (G7). */
export function HttpSetup({ workspaceId, mcpUrl }: { workspaceId: string; mcpUrl: string }) {
  const [name, setName] = useState('');
  const [issued, setIssued] = useState<Output<'createToken'>>();
  const namesake = useQuery('agents', {}).data?.find(
    (agent) => agent.name === name.trim() && agent.workspace?.id === workspaceId,
  );
  const create = useAction(async () => setIssued(await call('createToken', { name, workspaceId })));

  if (issued) {
    return (
      <>
        <Notice tone="warn">
          Copy the token now: it is shown only once. It expires <Time at={issued.expiresAt} />.
          {issued.joined && ' It acts as the agent that had this name already.'}
        </Notice>
        <CopyField label="Token" value={issued.token} />
        <Snippet
          server={{ type: 'http', url: mcpUrl, headers: { Authorization: `Bearer ${issued.token}` } }}
        />
      </>
    );
  }
  return (
    <Form onSubmit={create.run}>
      <div className="cluster end">
        <Field
          label="Agent name"
          placeholder="my-agent"
          required
          maxLength={64}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit" variant="primary" busy={create.busy}>
          Create token
        </Button>
      </div>
      {namesake && !create.busy && (
        <Notice tone="warn">
          <p>
            This workspace has an agent of that name, in mode {namesake.mode}. The token would share its mode,
            rules and grants, and be revoked with it. Another name makes a separate agent.
          </p>
          <label className="line">
            <input type="checkbox" required />
            Add the token to that agent
          </label>
        </Notice>
      )}
      <Failure of={create} />
    </Form>
  );
}
