import { join } from 'node:path';
import type { Clock } from '../shared/clock';
import { toReinsError } from '../shared/errors';
import { MINUTE } from '../shared/limits';
import type { Mode } from '../shared/modes';
import { VERSION } from '../shared/version';
import { GuestMcp } from './agents/guest-mcp';
import { Toolbox } from './agents/toolbox';
import { FailedAttempts } from './audit/failed-attempts';
import { servePageClient } from './console/assets';
import { HttpServer } from './net/http';
import { LocalEntry } from './agents/local-entry';
import { listenLocally } from './agents/local-socket';
import { McpConnections } from './agents/mcp-connection';
import { McpOverHttp } from './agents/mcp-http';
import { mcpOverSocket } from './agents/mcp-socket';
import { Admissions } from './approvals/admissions';
import { Approvals } from './approvals/approvals';
import { AuditLog } from './audit/audit-log';
import { AuditReader } from './audit/audit-reader';
import { endOpenTraces } from './audit/recovery';
import { Alerts } from './console/alerts';
import { Changes } from './console/changes';
import { type Console, createConsole } from './console/console';
import type { Host } from './console/host';
import { Demo } from './demo/demo';
import { createCatalog } from './executors/catalog';
import { FileScope } from './executors/files/scope';
import { Calls } from './gate/calls';
import { Gate } from './gate/gate';
import { Scheduler } from './gate/scheduler';
import { gatewayRoutes } from './pages/gateway-routes';
import { openPages } from './pages/pages';
import { Policies } from './policy/policies';
import type { Keychain } from './secrets/keychain';
import { loadKeys } from './secrets/keys';
import { Redactor } from './secrets/redactor';
import { Vault } from './secrets/vault';
import { Agents } from './sessions/agents';
import { Preferences } from './sessions/preferences';
import { Sessions } from './sessions/sessions';
import { Workspaces } from './sessions/workspaces';
import { claimDataFolder } from './store/claim';
import { openStore } from './store/database';
import { State } from './store/state';

export interface Options {
  dataFolder: string;
  port?: number;
  /** How long a call is held for a person before it returns `pending_approval`. */
  holdMs: number;
  startMode?: Mode;
  allowBypass: boolean;
  /** The path of Pling's tenants file. */
  gatewayConfig?: string;
  host: Host;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  findKeychain: () => Promise<Keychain | undefined>;
}

/** Registers what undoes a step of starting. They run in reverse. */
type Defer = (dispose: () => unknown) => void;

export type Parts = Awaited<ReturnType<typeof assemble>>;
export type ControlPlane = Parts & { console: Console; close(): Promise<void> };

/** Builds all of Reins but its window. One `close` leaves no timer, socket or child behind. */
export async function startControlPlane(options: Options): Promise<ControlPlane> {
  const disposers: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= disposeAll(disposers));
  try {
    const parts = await assemble(options, (dispose) => disposers.push(dispose));
    return { ...parts, console: createConsole(parts), close };
  } catch (error) {
    await close().catch(() => {});
    throw toReinsError(error);
  }
}

async function assemble(options: Options, defer: Defer) {
  const records = await openRecords(options, defer);
  const road = buildRoad(options, records, defer);
  const doors = await openDoors(options, { ...records, ...road }, defer);
  return { host: options.host, ...records, ...road, ...doors };
}

type Records = Awaited<ReturnType<typeof openRecords>>;

/** The store, the keys and the audit trail. */
async function openRecords({ host, clock, ...options }: Options, defer: Defer) {
  const { folder: dataFolder, release } = claimDataFolder(options.dataFolder);
  defer(release);
  const db = openStore(dataFolder);
  defer(() => db.close());
  const state = new State(db);
  const keys = await loadKeys(state, dataFolder, options.findKeychain);
  const redactor = new Redactor(options.env);
  const vault = new Vault(keys, state.cell('secret-names'), redactor, options.env);
  await vault.load();

  const changes = new Changes(clock);
  defer(() => changes.close());
  const alerts = new Alerts((raised) => {
    if (raised) host.notify({ title: 'Reins needs attention', body: raised });
    changes.announce('status');
  });

  const log = new AuditLog(db, clock, redactor, {
    appended() {
      alerts.set('store', undefined);
      changes.announce('traces');
    },
    failed: (error) =>
      alerts.set('store', `Nothing runs while Reins cannot record it. ${toReinsError(error).message}`),
  });
  endOpenTraces(log);
  log.record({ type: 'app.started', summary: `Reins ${VERSION} started.` });
  defer(() => log.recordIfPossible({ type: 'app.stopped', summary: 'Reins stopped.' }));
  const reader = new AuditReader(log, dataFolder, join(host.buildFolder, 'main', 'audit-worker.cjs'));
  defer(() => reader.close());

  const failures = new FailedAttempts(log, clock);
  defer(() => failures.close());

  const preferences = new Preferences(state, log, changes.notifier('status'));
  const person = () => preferences.person(host.channel);
  return {
    dataFolder,
    state,
    keys,
    redactor,
    vault,
    changes,
    alerts,
    log,
    reader,
    failures,
    preferences,
    person,
  };
}

/** The gate and all that it consults. */
function buildRoad(options: Options, records: Records, defer: Defer) {
  const { dataFolder, state, keys, redactor, changes, log, reader, preferences } = records;
  const { host, clock, env } = options;
  const workspaces = new Workspaces(state.collection('workspace'), log, changes.notifier('sessions'));
  const agents = new Agents(state.collection('agent'), log, clock, changes.notifier('sessions'));
  const sessions = new Sessions(agents, log, clock, options, changes.notifier('sessions'));

  const policies = new Policies(dataFolder, state, log, clock, () => {
    changes.announce('rules');
    changes.announce('status');
  });
  defer(() => policies.close());

  const approvals = new Approvals(clock, () => preferences.settings.approvalMinutes * MINUTE, {
    opened: ({ agent, summary, waitingInPage }) =>
      host.notify({
        title: waitingInPage ? 'Waiting in the page' : 'Approval needed',
        body: `${agent} wants to ${summary}`,
      }),
    changed: changes.notifier('approvals'),
  });

  const pages = openPages(
    { ...records, agents, clock, env },
    options.gatewayConfig,
    changes.notifier('sessions'),
  );
  defer(() => pages.close());

  const catalog = createCatalog({ scope: new FileScope(dataFolder), env, clock, pages });
  const scheduler = new Scheduler(clock);
  const gate = new Gate({
    catalog,
    policies,
    approvals,
    scheduler,
    sessions,
    preferences,
    approvalKey: keys.derive('approval'),
  });
  const calls = new Calls(gate, { log, redactor, clock }, reader, options.holdMs);
  return { workspaces, agents, sessions, policies, approvals, pages, calls };
}

/** The ways in. */
async function openDoors(options: Options, parts: Records & ReturnType<typeof buildRoad>, defer: Defer) {
  const { host, clock, holdMs } = options;
  const { dataFolder, state, agents, sessions, workspaces, approvals, pages, calls, changes, failures } =
    parts;
  const toolbox = new Toolbox(calls, pages.bindings);
  const connections = new McpConnections(toolbox, calls);
  changes.subscribe(
    (event) => event.type === 'changed' && event.topic === 'sessions' && connections.refreshTools(),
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
  http.routes.route(
    '/',
    gatewayRoutes({ ...pages, failures, clock, notify: (notice) => host.notify(notice) }),
  );
  http.routes.get('/reins-page.js', () => servePageClient(host.buildFolder));
  http.server.on('upgrade', (request, stream, head) => pages.sockets.upgrade(request, stream, head));
  defer(() => http.close());
  defer(() => pages.sockets.close());
  await http.listen(options.port, state.cell('port'));

  const admissions = new Admissions(agents, workspaces, approvals);
  const entry = new LocalEntry(agents, admissions, failures, clock);
  defer(await listenLocally(dataFolder, { mcp: mcpOverSocket(entry, sessions, connections, holdMs) }));

  // The doors stay open until every call that is under way has been stopped and answered.
  defer(async () => {
    admissions.close();
    sessions.close();
    await connections.answered();
  });

  const demo = new Demo({ agents, sessions, workspaces, http, host, changes, bindings: pages.bindings });
  defer(() => demo.close());
  return { http, demo };
}

async function disposeAll(disposers: (() => unknown)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const dispose of disposers.reverse()) {
    try {
      await dispose();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
