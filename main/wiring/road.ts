import { MINUTE } from '../../shared/limits';
import { Approvals } from '../approvals/approvals';
import { createCatalog } from '../executors/catalog';
import { Observer } from '../executors/changes/observer';
import { UndoStore } from '../executors/changes/undo-store';
import { createClientCatalog } from '../executors/client/client-catalog';
import { FileScope } from '../executors/files/scope';
import { Servers } from '../executors/mcp/servers';
import { scrubbed } from '../executors/shell/environment';
import { openShell } from '../executors/shell/shell';
import { Toolchain } from '../executors/toolchain';
import { Calls } from '../gate/calls';
import { Gate } from '../gate/gate';
import { Judge } from '../gate/judge';
import { Scheduler } from '../gate/scheduler';
import { openPages } from '../pages/pages';
import { Grants } from '../policy/grants';
import { Policies } from '../policy/policies';
import { Agents } from '../sessions/agents';
import { Sessions } from '../sessions/sessions';
import { Workspaces } from '../sessions/workspaces';
import type { Defer, Options } from './options';
import type { Records } from './records';

export type Road = ReturnType<typeof buildRoad>;

/** The gate and all that it consults. */
export function buildRoad(options: Options, records: Records, defer: Defer) {
  const { host, clock, dataFolder, state, keys, redactor, changes, log, reader, preferences } = records;
  const workspaces = new Workspaces(state.collection('workspace'), log, changes.notifier('sessions'));
  const agents = new Agents(state.collection('agent'), log, clock, changes.notifier('sessions'));
  const sessions = new Sessions(agents, log, clock, options, changes.notifier('sessions'));

  const policies = new Policies(dataFolder, state, log, clock, () => {
    changes.announce('rules');
    changes.announce('status');
  });
  defer(() => policies.close());
  const grants = new Grants(policies, log, redactor, clock, changes.notifier('rules'));
  agents.events.on('revoked', (id) => grants.endAllOf(id));
  defer(() => grants.close());

  const approvals = new Approvals(clock, () => preferences.settings.approvalMinutes * MINUTE, {
    opened: ({ agent, summary, waitingInPage }) =>
      host.notify({
        title: waitingInPage ? 'Waiting in the page' : 'Approval needed',
        body: `${agent} wants to ${summary}`,
      }),
    changed: changes.notifier('approvals'),
  });

  const executors = buildExecutors(options, { ...records, agents, sessions }, defer);
  const verdicts = new Judge(executors.catalog, executors.clientCatalog, policies, grants);
  const scheduler = new Scheduler(clock);
  const gate = new Gate({
    judge: verdicts,
    grants,
    approvals,
    scheduler,
    sessions,
    preferences,
    approvalKey: keys.derive('approval'),
  });
  const calls = new Calls(gate, { log, redactor, clock }, reader, options.holdMs);
  const judge = verdicts.tryUri.bind(verdicts);
  return { workspaces, agents, sessions, policies, grants, approvals, judge, calls, ...executors };
}

/** What actions act with. */
function buildExecutors(
  options: Options,
  parts: Records & { agents: Agents; sessions: Sessions },
  defer: Defer,
) {
  const { clock, env, dataFolder, state, keys, changes } = parts;
  const onChange = changes.notifier('sessions');
  const ownPort = () => state.cell<number>('port').get() ?? 0;

  const pages = openPages(parts, options.gatewayConfig, onChange);
  defer(() => pages.close());

  const undo = new UndoStore(dataFolder, keys.derive('undo'), clock);
  defer(() => undo.close());
  const scope = new FileScope(dataFolder);
  const toolchain = new Toolchain(env);
  const observer = new Observer(toolchain, undo, env);
  const shell = openShell({ ...parts, ownPort, scope, toolchain, observer, onChange });
  defer(() => shell.close());

  const inherited = () => ({ ...scrubbed(env), PATH: toolchain.pathOutside(dataFolder) });
  const servers = new Servers(state.collection('server'), { ...parts, inherited, ownPort, onChange });
  defer(() => servers.close());

  const clientCatalog = createClientCatalog({ ...parts, ownPort, scope, toolchain });
  return {
    pages,
    undo,
    shell,
    servers,
    clientCatalog,
    catalog: createCatalog({ ...parts, scope, undo, shell, pages, servers }),
  };
}
