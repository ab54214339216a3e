import { createCatalog } from '../executors/catalog';
import { Observer } from '../executors/changes/observer';
import { UndoStore } from '../executors/changes/undo-store';
import { createClientCatalog } from '../executors/client/client-catalog';
import { Databases } from '../executors/database/databases';
import { Delegates } from '../executors/delegates/delegates';
import { FileScope } from '../executors/files/scope';
import { Origins } from '../executors/http/origins';
import { Servers } from '../executors/mcp/servers';
import { Notes } from '../executors/memory/notes';
import { Plans } from '../executors/plan/plans';
import { scrubbed } from '../executors/shell/environment';
import { openShell } from '../executors/shell/shell';
import { Skills } from '../executors/skills/skills';
import { Toolchain } from '../executors/toolchain';
import { Merger } from '../executors/worktrees/merger';
import { type Worktree, Worktrees } from '../executors/worktrees/worktrees';
import { openPages } from '../pages/pages';
import type { Policies } from '../policy/policies';
import type { Agents } from '../sessions/agents';
import type { Sessions } from '../sessions/sessions';
import type { Defer, Options } from './options';
import type { Records } from './records';

/** What actions act with. */
export function buildExecutors(
  options: Options,
  parts: Records & { agents: Agents; sessions: Sessions; policies: Policies },
  defer: Defer,
) {
  const { host, clock, env, dataFolder, state, keys, changes } = parts;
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

  const origins = new Origins(parts, onChange);
  const databases = new Databases(parts, onChange);
  defer(() => databases.close());

  const showMessage = ({ agent, text }: { agent: string; text: string }) => {
    host.notify({ title: `Message from the agent ${agent}`, body: `“${text}”`, fromAgent: true });
    changes.send({ type: 'message', agent, text });
  };

  const plans = new Plans(parts.sessions, parts.redactor);
  const delegates = new Delegates(scope, onChange);
  const worktrees = new Worktrees({ ...parts, toolchain }, changes.notifier('worktrees'));
  const merger = new Merger(worktrees, parts.policies);
  const announceSealed = ({ agent, name }: Worktree, message: string) =>
    host.notify({
      title: 'Ready for review',
      body: `${agent.name} has finished ${name}: ${message.split('\n', 1).join()}`,
    });

  const notes = new Notes(state.collection('note'), parts.log, clock, onChange);
  const skills = new Skills({ ...parts, scope }, onChange);
  changes.subscribe((event) => event.type === 'changed' && event.topic === 'rules' && skills.rulesChanged());

  const kept = {
    notes,
    skills,
    delegates,
    worktrees,
    merger,
    pages,
    undo,
    shell,
    servers,
    origins,
    databases,
  };
  const services = {
    ...parts,
    ...kept,
    scope,
    toolchain,
    plans,
    ownPort,
    showMessage,
    announceSealed,
    buildFolder: host.buildFolder,
  };
  return { ...kept, catalog: createCatalog(services), clientCatalog: createClientCatalog(services) };
}
