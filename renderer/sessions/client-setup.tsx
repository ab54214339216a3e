import { useState } from 'react';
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
  const [issued, setIssued] = useState<{ token: string; expiresAt: number }>();
  const create = useAction(async () => setIssued(await call('createToken', { name, workspaceId })));

  if (issued) {
    return (
      <>
        <Notice tone="warn">
          Copy the token now: it is shown only once. It expires <Time at={issued.expiresAt} />.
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
      <Failure of={create} />
    </Form>
  );
}
