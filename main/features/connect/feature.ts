import type { clientMethods, Disconnected } from '../../../shared/console/clients';
import type { ParsedInput } from '../../../shared/console/contract';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { requireClient } from '../../clients/registry';
import {
  applyChange,
  type Change,
  checkChange,
  editsOf,
  eventOf,
  planChange,
} from '../../clients/settings/changes';
import { previewOf } from '../../clients/settings/preview';
import { allWiring, clientViews } from '../../clients/settings/wiring';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { loginEvent } from './login-event';

export interface ConnectFeature extends Feature {
  /** Takes Reins out of each client's settings for this workspace. One that fails does not stop the others. */
  disconnectAll(root: string, by: Person): Disconnected;
}

export function startConnect(
  needs: Needs<'host' | 'dataFolder' | 'env' | 'workspaces' | 'agents' | 'trail' | 'changes'>,
): ConnectFeature {
  const { host, dataFolder, env, workspaces, agents, trail, changes } = needs;
  const installation = { launcher: host.launcher, dataFolder, env };
  const plan = ({ client, workspaceId, wanted, shell }: ParsedInput<'previewClientChange'>) =>
    planChange(
      { client, workspace: workspaces.usable(workspaceId).root, global: false },
      wanted,
      installation,
      shell,
    );

  function carryOut(change: Change, by: Person): void {
    checkChange(change);
    if (editsOf(change).length > 0) trail.change(eventOf(change, by));
    applyChange(change);
  }

  function disconnectAll(root: string, by: Person): Disconnected {
    const outcome: Disconnected = { clients: [], problems: [] };
    for (const { client, workspace } of allWiring([root], installation)) {
      if (workspace !== root) continue;
      const { title } = requireClient(client);
      try {
        carryOut(planChange({ client, workspace, global: false }, 'nothing', installation), by);
        outcome.clients.push(title);
      } catch (error) {
        outcome.problems.push(
          `${title} still uses Reins there. ${messageOf(error)} Mend that, then run \`reins disconnect ${client}\` in the folder.`,
        );
      }
    }
    changes.announce('clients');
    return outcome;
  }

  const methods: Handlers<typeof clientMethods> = {
    clients: ({ workspaceId }) => clientViews(workspaces.get(workspaceId).root, installation),
    previewClientChange: (input) => previewOf(plan(input), env),
    changeClient({ digest, ...input }, by) {
      const change = plan(input);
      if (previewOf(change, env).digest !== digest)
        throw new ReinsError(
          'APPROVAL_STALE',
          "The client's settings have changed. Refresh the preview, and look at the change anew.",
        );
      carryOut(change, by);
      if (input.wanted !== 'nothing') agents.admit(input.client, workspaces.get(input.workspaceId), by);
      changes.announce('clients');
    },
    startsAtLogin: () => (host.loginItem ? { enabled: host.loginItem.isEnabled() } : null),
    setStartsAtLogin({ enabled }, by) {
      if (!host.loginItem) throw new ReinsError('UNSUPPORTED', 'Only the desktop app can start at login.');
      trail.change(loginEvent(enabled, by));
      host.loginItem.setEnabled(enabled);
      changes.announce('clients');
    },
  };
  return { methods, disconnectAll };
}
