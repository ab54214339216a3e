import type { appMethods } from '../../shared/console/app';
import { MODES } from '../../shared/modes';
import { VERSION } from '../../shared/version';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function appHandlers(parts: Parts): Handlers<typeof appMethods> {
  const { host, preferences, person, policies, alerts, demo } = parts;
  const policyAlerts = () =>
    policies.views().flatMap(({ file, problem }) => {
      if (!problem) return [];
      const consequence = problem.hasLastGood
        ? 'Its last good rules stay in force.'
        : 'Nothing runs until it is fixed.';
      return [{ id: file, message: `${file}, line ${problem.line}: ${problem.message} ${consequence}` }];
    });

  return {
    status: () => ({
      version: VERSION,
      channel: host.channel,
      paused: preferences.paused,
      dataDir: parts.dataFolder,
      mcpUrl: `${parts.http.baseUrl}/mcp`,
      keyStorage: parts.keys.storage,
      modes: MODES.filter((mode) => ['manual', 'acceptEdits', 'dontAsk'].includes(mode)),
      alerts: [...alerts.all(), ...policyAlerts()],
      settings: preferences.settings,
      demoUrl: demo.url,
    }),
    setPaused: ({ paused }) => preferences.setPaused(paused, person()),
    updateSettings: (changes) => preferences.update(changes, person()),
    startDemo: () => demo.start(person()),
    openDemoPage: () => (demo.url === undefined ? undefined : host.openInBrowser?.(demo.url)),
  };
}
