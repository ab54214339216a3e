import type { Address } from '../../../shared/console/address';
import type { Alert, appMethods } from '../../../shared/console/app';
import { VERSION } from '../../../shared/version';
import { sha256 } from '../../base/digest';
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
    | 'changes'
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
  /** A person need not accept a repository's rules, and is told again only of another version. */
  const dismissed = new Set<string>();
  const policyAlerts = async (): Promise<Alert[]> =>
    (await policies.currentViews(needs.workspaces.all())).flatMap<Alert>(({ file, problem, proposal }) => {
      if (proposal)
        return [
          {
            id: sha256(`${file} ${proposal.digest}`),
            advisory: true,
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
      alerts: [
        ...alerts.all(),
        ...(await policyAlerts())
          .filter(({ id }) => !dismissed.has(id))
          .map((alert) => ({ ...alert, to: RULES })),
      ],
      settings: preferences.settings,
    }),
    async dismissAlert({ id }) {
      if (!(await policyAlerts()).some((alert) => alert.id === id && alert.advisory))
        return alerts.dismiss(id);
      dismissed.add(id);
      needs.changes.announce('status');
    },
    updateSettings(changes, by) {
      preferences.update(changes, by);
      if (changes.keepPrompts === false) needs.turnStore.eraseWords();
    },
  };
  return { methods };
}
