import type { ClientView } from '../../shared/console/clients';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import type { Choice } from './client-change';

export function ClientList({
  workspaceId,
  onChoose,
}: {
  workspaceId: string;
  onChoose: (choice: Choice) => void;
}) {
  const clients = useQuery('clients', { workspaceId });
  if (!clients.data) return <Failure of={clients} />;
  return (
    <ul className="panel client-list">
      {clients.data.map((client) => (
        <li key={client.id} className="panel-row">
          <div className="grow">
            <div className="cluster">
              <strong>{client.title}</strong>
              <State {...client} />
            </div>
            {client.problems.length > 0 && (
              <p className="muted">
                <SafeText text={client.problems.join(' ')} />
              </p>
            )}
          </div>
          {client.connected && (
            <Button
              aria-label={`Disconnect ${client.title}`}
              onClick={() => onChoose({ client, connect: false })}
            >
              Disconnect
            </Button>
          )}
          <Button aria-label={`Connect ${client.title}`} onClick={() => onChoose({ client, connect: true })}>
            {client.connected ? 'Reconnect' : 'Connect'}
          </Button>
        </li>
      ))}
    </ul>
  );
}

function State({ mcp, hooks, problems, supportsHooks }: ClientView) {
  if (problems.length > 0) return <Badge tone="bad">Needs repair</Badge>;
  if (mcp) return <Badge tone="good">{hooks ? 'MCP and hooks set up' : 'MCP set up'}</Badge>;
  return <span className="muted">{supportsHooks ? 'MCP and built-in tools' : 'MCP only'}</span>;
}
