import type {
  ConfigSource,
  ServerCandidate,
  ServerEntry,
  serverMethods,
} from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Handlers } from '../../core/console/handlers';
import type { Needs } from '../services';
import { HOOK_SERVER_NAME, SERVER_NAME } from '../../clients/descriptor';
import { hidesCommands, isReins, showLaunch, takeSecrets } from './launch';
import type { Servers } from './servers';

export function serverHandlers(
  needs: Needs<'workspaces' | 'redactor' | 'env' | 'http'>,
  servers: Servers,
): Handlers<typeof serverMethods> {
  const { workspaces, redactor, env, http } = needs;
  const configs = () => import('./client-configs');
  const read = async (source: ConfigSource) =>
    (await configs())
      .readConfig(source, env)
      .filter(
        (found) =>
          ![SERVER_NAME, HOOK_SERVER_NAME].includes(found.name) &&
          !('entry' in found && isReins(found.entry.launch, http.port)),
      );
  const show = (entry: ServerEntry) => showLaunch(takeSecrets(entry, redactor.maskFor()).kept);

  const vet = (entry: ServerEntry) => {
    servers.vet(entry);
    if (hidesCommands(entry, redactor.maskFor()))
      throw new ReinsError(
        'INVALID_PARAMS',
        'An argument mixes a secret with other text, so Reins cannot show all that would run. Add this server by hand.',
      );
  };
  const candidateOf = (entry: ServerEntry): ServerCandidate => {
    try {
      vet(entry);
      return { name: entry.name, shown: show(entry) };
    } catch (error) {
      return { name: entry.name, shown: show(entry), problem: messageOf(error) };
    }
  };

  return {
    servers: () => servers.views(),
    addServer: (entry, by) => servers.add(entry, by),
    removeServer: ({ name }, by) => servers.remove(name, by),
    restartServer: ({ name }, by) => servers.restart(name, by),
    setServerTimeout: ({ name, timeoutS }, by) => servers.setTimeout(name, timeoutS, by),
    acceptServerTool: ({ name, tool, digest }, by) => servers.accept(name, tool, digest, by),

    serverConfigs: async () =>
      (await configs()).usualConfigs(
        env,
        workspaces.all().map(({ root }) => root),
      ),
    serverCandidates: async ({ source }) =>
      (await read(source)).map((found) =>
        'entry' in found ? candidateOf(found.entry) : { ...found, shown: '' },
      ),
    async importServer({ source, name, shown }, by) {
      const found = (await read(source)).find((other) => other.name === name);
      if (!found || !('entry' in found) || show(found.entry) !== shown)
        throw new ReinsError('FILE_CHANGED', `The entry for ${name} has changed. Read the config again.`);
      vet(found.entry);
      await servers.add(found.entry, by);
    },
  };
}
