import type { clientMethods } from '../../../shared/console/clients';
import type { ParsedInput } from '../../../shared/console/contract';
import { ReinsError } from '../../../shared/errors';
import { applyChange, checkChange, editsOf, eventOf, planChange } from '../../clients/settings/changes';
import { previewOf } from '../../clients/settings/preview';
import { clientViews } from '../../clients/settings/wiring';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { loginEvent } from './login-event';

export function startConnect(
  needs: Needs<'host' | 'dataFolder' | 'env' | 'workspaces' | 'agents' | 'trail' | 'changes'>,
): Feature {
  const { host, dataFolder, env, workspaces, agents, trail, changes } = needs;
  const installation = { launcher: host.launcher, dataFolder, env };
  const plan = ({ client, workspaceId, wanted }: ParsedInput<'previewClientChange'>) =>
    planChange({ client, workspace: workspaces.get(workspaceId).root, global: false }, wanted, installation);

  const methods: Handlers<typeof clientMethods> = {
    clients: ({ workspaceId }) => clientViews(workspaces.get(workspaceId).root, installation),
    previewClientChange: (input) => previewOf(plan(input), env),
    changeClient({ digest, ...input }, by) {
      const change = plan(input);
      if (previewOf(change, env).digest !== digest)
        throw new ReinsError(
          'APPROVAL_STALE',
          "The client's settings have changed. Look at the change anew.",
        );
      checkChange(change);
      if (editsOf(change).length > 0) trail.change(eventOf(change, by));
      applyChange(change);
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
  return { methods };
}
