import type { AgentView } from '../../shared/console/sessions';
import { useQuery } from '../console/use-query';
import { Badge, type Tone } from '../ui/badge';

const COVERAGE = {
  mcp: ['neutral', 'MCP only', 'Reins does not see its built-in shell and edits.'],
  unseen: ['warn', 'Hooks configured, never seen', 'Restart the client, and trust the hooks if it asks.'],
  full: ['good', 'Built-in tools too', 'Its hooks are in its settings, and have called Reins.'],
  lost: ['warn', 'Hooks not found', 'A hook has called before, but its settings hold no working set now.'],
} satisfies Record<string, [Tone, string, string]>;

export function AgentCoverage({ agent, workspaceId }: { agent: AgentView; workspaceId: string }) {
  const { data: clients } = useQuery('clients', { workspaceId });
  if (!clients) return null;
  const configured = clients.some(({ id, hooks }) => id === agent.name && hooks);
  const seen = agent.hookSeenAt !== undefined;
  const [tone, label, meaning] = COVERAGE[configured ? (seen ? 'full' : 'unseen') : seen ? 'lost' : 'mcp'];
  return (
    <p className="cluster coverage">
      <Badge tone={tone}>{label}</Badge>
      <span className="muted">{meaning}</span>
    </p>
  );
}
