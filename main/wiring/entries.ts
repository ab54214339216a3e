import { GuestMcp } from '../entries/mcp/guest-mcp';
import { Hooks } from '../entries/hooks/hooks';
import { IdempotencyKeys } from '../storage/idempotency-keys';
import { LocalEntry } from '../entries/local/local-entry';
import { listenLocally } from '../entries/local/local-socket';
import { McpConnections } from '../entries/mcp/mcp-connection';
import { McpOverHttp } from '../entries/mcp/mcp-http';
import { mcpOverSocket } from '../entries/mcp/mcp-socket';
import { Prompts } from '../entries/mcp/prompts';
import { Rest } from '../entries/rest';
import { Toolbox } from '../entries/mcp/toolbox';
import { Admissions } from '../core/approvals/admissions';
import { FailedAttempts } from '../entries/failed-attempts';
import { servePageClient } from '../base/net/assets';
import { Demo } from '../features/demo/demo';
import { HttpServer } from '../base/net/http';
import { gatewayRoutes } from '../features/pages/gateway/gateway-routes';
import type { Defer, Options } from './options';
import type { Records } from './records';
import type { Road } from './road';

/** The ways in. */
export async function openDoors({ port, holdMs }: Options, parts: Records & Road, defer: Defer) {
  const {
    host,
    clock,
    dataFolder,
    state,
    agents,
    sessions,
    workspaces,
    approvals,
    pages,
    calls,
    changes,
    trail,
  } = parts;
  const failures = new FailedAttempts(trail, clock);
  defer(() => failures.close());
  const toolbox = new Toolbox(calls, pages.bindings, parts.servers, parts.databases);
  parts.servers.raiseAlerts();
  const connections = new McpConnections(toolbox, new Prompts(parts.skills, calls), calls);
  changes.subscribe(
    (event) => event.type === 'changed' && event.topic === 'sessions' && connections.refreshLists(),
  );

  const http = new HttpServer();
  const mcpOverHttp = new McpOverHttp(
    agents,
    sessions,
    connections,
    new GuestMcp(sessions, toolbox),
    failures,
    clock,
  );
  http.routes.all('/mcp', (c) => mcpOverHttp.handle(c));
  const rest = new Rest({ ...parts, failures, idempotency: new IdempotencyKeys(parts.db, clock) });
  http.routes.post('/ponytail/invoke', (c) => rest.invoke(c));
  http.routes.get('/ponytail/requests/:id', (c) => rest.status(c));
  http.routes.route(
    '/',
    gatewayRoutes({ ...pages, failures, clock, notify: (notice) => host.notify(notice) }),
  );
  http.routes.get('/reins-page.js', () => servePageClient(host.buildFolder));
  http.server.on('upgrade', (request, stream, head) => pages.sockets.upgrade(request, stream, head));
  defer(() => http.close());
  defer(() => pages.sockets.close());
  await http.listen(port, state.cell('port'));

  const admissions = new Admissions(agents, workspaces, approvals);
  const entry = new LocalEntry(agents, admissions, failures, clock);
  const hooks = new Hooks({ ...parts, entry, isOwnTool: (name) => toolbox.has(name) });
  defer(
    await listenLocally(dataFolder, {
      mcp: mcpOverSocket(entry, sessions, connections, holdMs),
      hook: hooks.conversation,
    }),
  );

  // The doors stay open until every call that is under way has been stopped and answered.
  defer(async () => {
    admissions.close();
    sessions.close();
    await connections.answered();
  });

  const demo = new Demo({ ...parts, http, bindings: pages.bindings });
  defer(() => demo.close());
  return { http, demo };
}
