import type { Defer } from '../base/disposal';
import { Admissions } from '../core/approvals/admissions';
import { Windows } from '../core/sessions/windows';
import { AwaitedCommands } from '../entries/hooks/awaited-commands';
import { ClientCalls } from '../entries/hooks/client-calls';
import { Conversations } from '../entries/hooks/conversations';
import { Hooks } from '../entries/hooks/hooks';
import { ShellRelay } from '../entries/hooks/shell-relay';
import { joinRequests } from '../entries/local/join-request';
import { LocalEntry } from '../entries/local/local-entry';
import { listenLocally } from '../entries/local/local-socket';
import { Fetcher } from '../entries/mcp/fetcher';
import { GuestMcp } from '../entries/mcp/guest-mcp';
import { McpConnections } from '../entries/mcp/mcp-connection';
import { McpOverHttp } from '../entries/mcp/mcp-http';
import { mcpOverSocket } from '../entries/mcp/mcp-socket';
import { Prompts } from '../entries/mcp/prompts';
import { Resources } from '../entries/mcp/resources';
import { Responder } from '../entries/mcp/responder';
import { StatelessHttp } from '../entries/mcp/stateless-http';
import { Toolbox } from '../entries/mcp/toolbox';
import { Rest } from '../entries/rest';
import type { addFeatures } from '../features';
import type { Core } from './core';
import type { Options } from './options';

/** The ways in for agents: MCP, hooks and REST. */
export async function openEntries(
  { port, holdMs }: Options,
  core: Core,
  { pages, servers, skills, shell, team }: ReturnType<typeof addFeatures>,
  defer: Defer,
) {
  const { clock, log, http, state, agents, sessions, gate, calls, failures } = core;
  const windows = new Windows(sessions, agents);
  const toolbox = new Toolbox(gate, calls, core.features, servers);
  const fetcher = new Fetcher(gate, calls);
  const prompts = new Prompts(skills, servers, core.features, fetcher);
  const responder = new Responder(toolbox, prompts, new Resources(servers, core.features, fetcher), log);
  const connections = new McpConnections(responder, calls, windows);
  const stateless = new StatelessHttp(responder);
  core.changes.subscribe((event) => {
    if (event.type !== 'changed' || event.topic !== 'tools') return;
    connections.refreshLists();
    void stateless.refreshLists();
  });

  const mcpOverHttp = new McpOverHttp({
    ...core,
    windows,
    connections,
    stateless,
    guests: new GuestMcp(sessions, responder),
  });
  const rest = new Rest(core);
  http.routes.all('/mcp', (c) => mcpOverHttp.handle(c));
  http.routes.post('/ponytail/invoke', (c) => rest.invoke(c));
  http.routes.get('/ponytail/requests/:id', (c) => rest.status(c));
  core.features.open();
  defer(() => http.close());
  const remembered = state.cell<number>('port');
  await http.listen(port ?? remembered.get());
  remembered.set(http.port);

  const admissions = new Admissions({ ...core, sandboxProblem: () => shell.sandboxProblem() });
  const entry = new LocalEntry(agents, admissions, failures, clock);
  const clientCalls = new ClientCalls(gate, clock);
  const awaited = new AwaitedCommands(core.dataFolder, clock);
  defer(() => awaited.close());
  const forClients = { ...core, entry, windows, clientCalls, awaited };
  const conversations = new Conversations(forClients);
  const hooks = new Hooks({ ...forClients, conversations, isOwnTool: (name) => toolbox.has(name) });
  const relay = new ShellRelay(forClients);
  const mcp = mcpOverSocket(entry, windows, connections, holdMs);
  defer(
    await listenLocally(core.dataFolder, {
      mcp,
      hook: hooks.conversation,
      tab: pages.tabConversation,
      shell: relay.conversation,
      join: joinRequests(team.requestToJoin, log),
    }),
  );

  // The entries stay open until every call that is under way has been stopped and answered.
  defer(async () => {
    admissions.close();
    sessions.close();
    await connections.answered();
    mcpOverHttp.closeAll();
    await stateless.close();
  });
}
