import type { appMethods } from '../../../shared/console/app';
import { VERSION } from '../../../shared/version';
import type { Parts } from '../../control-plane';
import type { Handlers } from '../../core/console/handlers';

export function appHandlers(parts: Parts): Handlers<typeof appMethods> {
  const { host, preferences, person, policies, alerts, demo } = parts;
  const policyAlerts = () =>
    policies.views(parts.workspaces.all()).flatMap(({ file, problem, proposal }) => {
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

  return {
    status: async () => ({
      version: VERSION,
      channel: host.channel,
      paused: preferences.paused,
      dataDir: parts.dataFolder,
      mcpUrl: `${parts.http.baseUrl}/mcp`,
      keyStorage: parts.keys.storage,
      sandboxProblem: await parts.shell.sandboxProblem(),
      modes: parts.sessions.availableModes(),
      alerts: [...alerts.all(), ...policyAlerts()],
      settings: preferences.settings,
      demoUrl: demo.url,
      telemetryEndpoint: parts.telemetryEndpoint,
    }),
    setPaused({ paused }) {
      if (paused)
        parts.approvals.denyThoseInPages({
          outcome: 'denied',
          comment: 'All agents were paused.',
          ...person(),
        });
      preferences.setPaused(paused, person());
    },
    updateSettings: (changes) => preferences.update(changes, person()),
    startDemo: () => demo.start(person()),
    openDemoPage: () => (demo.url === undefined ? undefined : host.openInBrowser?.(demo.url)),
  };
}
