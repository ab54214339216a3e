import { createCatalog } from '../core/gate/catalog';
import { Observer } from '../features/history/observer';
import { UndoStore } from '../features/history/undo-store';
import { createClientCatalog } from '../features/client-tools/client-catalog';
import { Databases } from '../features/database/databases';
import { Delegates } from '../features/delegates/delegates';
import { FileScope } from '../core/policy/file-scope';
import { Origins } from '../features/http/origins';
import { Servers } from '../features/servers/servers';
import { Notes } from '../features/memory/notes';
import { Plans } from '../features/plans/plans';
import { scrubbed } from '../platform/environment';
import { openShell } from '../features/shell/feature';
import { Skills } from '../features/skills/skills';
import { Toolchain } from '../platform/toolchain';
import { Merger } from '../features/worktrees/merger';
import { type Worktree, Worktrees } from '../features/worktrees/worktrees';
import { openPages } from '../features/pages/gateway/pages';
import type { Policies } from '../core/policy/policies';
import type { Agents } from '../core/sessions/agents';
import type { Sessions } from '../core/sessions/sessions';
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

  const notes = new Notes(state.collection('note'), parts.trail, clock, onChange);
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
