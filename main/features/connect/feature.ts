import type { clientMethods } from '../../../shared/console/clients';
import type { ParsedInput } from '../../../shared/console/contract';
import { ReinsError } from '../../../shared/errors';
import { applyChange, checkChange, editsOf, eventOf, planChange } from '../../clients/settings/changes';
import { previewOf } from '../../clients/settings/preview';
import { clientViews } from '../../clients/settings/wiring';
import type { Parts } from '../../control-plane';
import type { Handlers } from '../../core/console/handlers';
import { loginEvent } from './login-event';

export function clientHandlers(parts: Parts): Handlers<typeof clientMethods> {
  const { host, dataFolder, env, workspaces, agents, trail, person, changes } = parts;
  const installation = { launcher: host.launcher, dataFolder, env };
  const plan = ({ client, workspaceId, wanted }: ParsedInput<'previewClientChange'>) =>
    planChange({ client, workspace: workspaces.get(workspaceId).root, global: false }, wanted, installation);

  return {
    clients: ({ workspaceId }) => clientViews(workspaces.get(workspaceId).root, installation),
    previewClientChange: (input) => previewOf(plan(input), env),
    changeClient({ digest, ...input }) {
      const change = plan(input);
      if (previewOf(change, env).digest !== digest)
        throw new ReinsError(
          'APPROVAL_STALE',
          "The client's settings have changed. Look at the change anew.",
        );
      checkChange(change);
      if (editsOf(change).length > 0) trail.record(eventOf(change, person()));
      applyChange(change);
      if (input.wanted !== 'nothing') agents.admit(input.client, workspaces.get(input.workspaceId), person());
      changes.announce('sessions');
    },
    startsAtLogin: () => (host.loginItem ? { enabled: host.loginItem.isEnabled() } : null),
    setStartsAtLogin({ enabled }) {
      if (!host.loginItem) throw new ReinsError('UNSUPPORTED', 'Only the desktop app can start at login.');
      trail.record(loginEvent(enabled, person()));
      host.loginItem.setEnabled(enabled);
      changes.announce('status');
    },
  };
}
