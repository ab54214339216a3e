import type {
  ConfigSource,
  ServerCandidate,
  ServerEntry,
  serverMethods,
} from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Handlers } from '../../core/console/handlers';
import type { Needs } from '../services';
import { HOOK_SERVER_NAME, SERVER_NAME } from '../../clients/server-names';
import type { Importable } from './client-configs';
import { hidesCommands, isReins, showLaunch, takeSecrets } from './launch';
import type { Servers } from './servers';
import type { Setup } from './setup';

export function serverHandlers(
  needs: Needs<'workspaces' | 'redactor' | 'env' | 'http' | 'host' | 'trail' | 'dataFolder'>,
  servers: Servers,
  setup: Setup,
): Handlers<typeof serverMethods> {
  const { workspaces, redactor, env, http, host, trail, dataFolder } = needs;
  const configs = () => import('./client-configs');
  const read = async (source: ConfigSource) =>
    (await configs())
      .readConfig(source, env)
      .filter(
        (found) =>
          ![SERVER_NAME, HOOK_SERVER_NAME].includes(found.name) &&
          !('entry' in found && isReins(found.entry.launch, http.port)),
      );
  const show = ({ entry, ignored }: Importable) =>
    [
      showLaunch(takeSecrets(entry, redactor.maskFor()).kept),
      ...(entry.onlyTools ? [`Only the tools: ${entry.onlyTools.join(', ') || 'none'}`] : []),
      ...(entry.exceptTools ? [`Without the tools: ${entry.exceptTools.join(', ')}`] : []),
      ...(ignored.length > 0 ? [`Not imported, as Reins has no such setting: ${ignored.join(', ')}`] : []),
    ].join('\n');
  const removal = async (file: string, name: string) =>
    (await import('./client-entry')).planRemoval(file, name, env);

  const vet = (entry: ServerEntry) => {
    setup.vet(entry);
    if (hidesCommands(entry, redactor.maskFor()))
      throw new ReinsError(
        'INVALID_PARAMS',
        'An argument mixes a secret with other text, so Reins cannot show all that would run. Add this server by hand.',
      );
  };
  const candidateOf = (found: Importable): ServerCandidate => {
    const candidate = { name: found.entry.name, shown: show(found) };
    try {
      vet(found.entry);
      return candidate;
    } catch (error) {
      return { ...candidate, problem: messageOf(error) };
    }
  };

  return {
    servers: () => servers.views(),
    addServer: (entry, by) => setup.add(entry, by),
    removeServer: ({ name }, by) => servers.remove(name, by),
    restartServer: ({ name }, by) => servers.restart(name, by),
    updateServer: (entry, by) => setup.update(entry, by),
    cancelServerChange: async ({ name }) => ({ cancelled: await setup.cancel(name) }),
    async signInToServer({ name }) {
      const url = await servers
        .signInOf(servers.get(name).id)
        .begin()
        .catch((error: unknown) => {
          const cause = redactor.maskFor()(messageOf(error));
          const advice = /registration/i.test(cause)
            ? ' Register an OAuth client with its makers, and give its id under Edit.'
            : '';
          throw new ReinsError(
            'SERVER_UNAVAILABLE',
            `Signing in to ${name} could not start. ${cause.replace(/\.?$/, '.')}${advice}`,
          );
        });
      await host.openInBrowser?.(url);
      return { url, opened: host.openInBrowser !== undefined };
    },
    signOutOfServer: ({ name }, by) => servers.signOut(name, by),
    acceptServerTool: ({ name, tool, digest }, by) => servers.accept(name, tool, digest, by),

    serverConfigs: async () =>
      (await configs()).usualConfigs(
        env,
        workspaces.all().map(({ root }) => root),
      ),
    serverCandidates: async ({ source }) =>
      (await read(source)).map((found) =>
        'entry' in found ? candidateOf(found) : { name: found.name, problem: found.problem, shown: '' },
      ),
    async importServer({ source, name, shown }, by) {
      const found = (await read(source)).find((other) => other.name === name);
      if (!found || !('entry' in found) || show(found) !== shown)
        throw new ReinsError('FILE_CHANGED', `The entry for ${name} has changed. Read the config again.`);
      vet(found.entry);
      await setup.add(found.entry, by);
    },
    clientEntryRemoval: async ({ file, name }) => (await removal(file, name)).preview,
    async removeClientEntry({ file, name, digest }, by) {
      const planned = await removal(file, servers.get(name).id);
      if (planned.preview.digest !== digest)
        throw new ReinsError(
          'FILE_CHANGED',
          `The entry for ${name} has changed. Look at the new difference first.`,
        );
      const summary = `The server ${name} was removed from ${planned.preview.diff.path}.`;
      trail.change({ type: 'client.edited', summary, by }, () => planned.apply(dataFolder));
    },
  };
}
