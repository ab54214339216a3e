import type { Address } from '../../../shared/console/address';
import type { appMethods } from '../../../shared/console/app';
import { VERSION } from '../../../shared/version';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';

const RULES: Address = { screen: 'rules' };

export function startApp(
  needs: Needs<
    | 'host'
    | 'preferences'
    | 'policies'
    | 'alerts'
    | 'turnStore'
    | 'workspaces'
    | 'dataFolder'
    | 'http'
    | 'keys'
    | 'modes'
    | 'features'
  >,
): Feature {
  const { host, preferences, policies, alerts } = needs;
  const policyAlerts = () =>
    policies.views(needs.workspaces.all()).flatMap(({ file, problem, proposal }) => {
      if (proposal)
        return [
          {
            id: file,
            message: `${file} would loosen the rules. Review it in Rules; until then only what it tightens applies.`,
          },
        ];
      if (!problem) return [];
      const consequence = problem.hasLastGood
        ? 'Its last good rules stay in force.'
        : 'Nothing runs until it is fixed.';
      return [{ id: file, message: `${file}, line ${problem.line}: ${problem.message} ${consequence}` }];
    });

  const methods: Handlers<typeof appMethods> = {
    status: async () => ({
      ...(await needs.features.status()),
      version: VERSION,
      channel: host.channel,
      paused: preferences.paused,
      dataDir: needs.dataFolder,
      mcpUrl: `${needs.http.baseUrl}/mcp`,
      keyStorage: needs.keys.storage,

      modes: needs.modes.available,
      alerts: [...alerts.all(), ...policyAlerts().map((alert) => ({ ...alert, to: RULES }))],
      settings: preferences.settings,
    }),
    dismissAlert: ({ id }) => alerts.dismiss(id),
    updateSettings(changes, by) {
      preferences.update(changes, by);
      if (changes.keepPrompts === false) needs.turnStore.eraseWords();
    },
  };
  return { methods };
}
