import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { ClientView } from '../../../shared/console/clients';
import { messageOf } from '../../../shared/errors';
import { wordsOf } from '../../platform/command-line';
import { followLinks } from '../../platform/paths';
import { SERVER_NAME, type SettingsScope } from '../descriptor';
import { CLIENTS, requireClient } from '../registry';
import { Backup } from './backups';
import { parseConfig, readConfig } from './config-file';
import { entriesFor, type Entry, type Installation, locate, placeOf, type Target } from './entries';
import { entriesOf, listAt, valueAt } from './format';

/** What one place's files say of Reins. `workspace` is empty where they hold in every project. */
export interface Wiring extends Target {
  files: string[];
  mcp: boolean;
  hooks: boolean;
  problems: string[];
}

const load = (file: string) => parseConfig(file, readConfig(file));

/** The MCP servers in a client's settings, as they are written there, secrets and all. */
export function readServers(client: string, place: SettingsScope): Map<string, unknown> {
  const { mcp } = requireClient(client);
  return new Map(entriesOf(valueAt(load(mcp.file(place)), mcp.key(place))));
}

/** Undefined where Reins is not in the settings and never was. */
function inspectWiring(target: Target, installation: Installation): Wiring | undefined {
  const { dataFolder, env } = installation;
  const place = placeOf(target, env);
  const entries = entriesFor(target, installation);
  const written = entries.filter(({ file }) => new Backup(dataFolder, file, place.root).read());
  const filesOf = (some: Entry[]) => [...new Set(some.map(({ file }) => file))];
  try {
    const server = readServers(target.client, place).get(SERVER_NAME);
    const serverWords = [valueAt(server, ['command']), ...listAt(server, ['args'])].map(String);
    const hooks = inspectHooks(
      target.client,
      entries.filter(({ kind }) => kind === 'hook'),
      dataFolder,
    );
    if (!server && !hooks && written.length === 0) return undefined;

    const faults = server ? faultsOf(serverWords, dataFolder) : ['The MCP server entry is missing.'];
    const present = entries.filter(({ kind }) => (kind === 'server' && server) || (kind === 'hook' && hooks));
    // Where no other entry shares their file, its backup shows that there were hooks.
    const lostHooks =
      !hooks &&
      written.some(
        ({ kind, file }) =>
          kind === 'hook' &&
          entries.every((other) => other.file !== file || ['hook', 'required'].includes(other.kind)),
      );
    return {
      ...target,
      ...(requireClient(target.client).userOnly && { workspace: optionIn(serverWords, '--workspace') ?? '' }),
      files: filesOf([...present, ...written]),
      mcp: faults.length === 0,
      hooks: hooks?.length === 0,
      problems: [...new Set([...faults, ...(hooks ?? []), ...(lostHooks ? ['The hooks are missing.'] : [])])],
    };
  } catch (error) {
    if (written.length === 0) return undefined;
    return { ...target, files: filesOf(written), mcp: false, hooks: false, problems: [messageOf(error)] };
  }
}

/** What is wrong with the hooks. Undefined if there are none. */
function inspectHooks(client: string, entries: Entry[], dataFolder: string): string[] | undefined {
  const config = entries[0] && load(entries[0].file);
  if (entries.every((entry) => locate(config, entry).length === 0)) return undefined;
  const { offSwitch } = requireClient(client).hooks ?? {};
  if (offSwitch && valueAt(config, [offSwitch]) === true)
    return [`${offSwitch} switches the hooks off. Remove it.`];
  return entries.flatMap((entry) => {
    const [path] = locate(config, entry);
    if (!path) return [`The ${entry.path.at(-1)} hook is missing.`];
    return faultsOf(wordsOf(String(valueAt(config, [...path, 'command']))), dataFolder);
  });
}

const optionIn = (words: string[], name: string) => words.find((_, at) => words[at - 1] === name);

function faultsOf(words: string[], dataFolder: string): string[] {
  const gone = words.filter((word) => isAbsolute(word) && !existsSync(word));
  const named = optionIn(words, '--data-dir');
  const isElsewhere = named !== undefined && followLinks(named) !== followLinks(dataFolder);
  return [
    ...gone.map((path) => `${path} no longer exists.`),
    ...(isElsewhere ? [`It uses another data folder, ${named}.`] : []),
  ];
}

/** Each client's wiring in the user's settings and in these workspaces. */
export function allWiring(workspaces: string[], installation: Installation): Wiring[] {
  return CLIENTS.flatMap(({ id: client, userOnly, mcp }) => {
    const { env } = installation;
    const nameOf = (place: SettingsScope) => [mcp.file(place), ...mcp.key(place)].join();
    const projects = [...new Set(userOnly ? [] : workspaces)].filter(
      (root) => nameOf({ root, env }) !== nameOf({ env }),
    );
    const targets = [
      { client, workspace: '', global: true },
      ...projects.map((workspace) => ({ client, workspace, global: false })),
    ];
    return targets.flatMap((target) => inspectWiring(target, installation) ?? []);
  });
}

export function clientViews(workspace: string, installation: Installation): ClientView[] {
  const wirings = allWiring([workspace], installation);
  return CLIENTS.map(({ id, title, hooks, userOnly }) => {
    const own = wirings.filter(
      (wiring) => wiring.client === id && ['', workspace].includes(wiring.workspace),
    );
    return {
      id,
      title,
      supportsHooks: hooks !== undefined,
      mcp: own.some((wiring) => wiring.mcp),
      hooks: own.some((wiring) => wiring.hooks),
      connected: own.some(({ global }) => userOnly ?? !global),
      problems: own.flatMap(({ problems }) => problems),
    };
  });
}
