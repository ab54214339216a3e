import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { ClientView } from '../../../shared/console/clients';
import { messageOf } from '../../../shared/errors';
import { followLinks } from '../../platform/paths';
import type { SettingsScope } from '../descriptor';
import { SERVER_NAME } from '../server-names';
import { CLIENTS, requireClient } from '../registry';
import { Backup } from './backups';
import { loadConfig } from './config-file';
import { currentReach, defaultShell, entriesFor, type Installation, placeOf, type Target } from './entries';
import { type Entry, isSurelyOurs, locate, wordsAt } from './entry';
import { entriesOf, listAt, valueAt } from './format';
import { NOWHERE, reaches } from './reach';

/** What one place's files say of Reins. `workspace` is empty where they hold in every project. */
export interface Wiring extends Target {
  files: string[];
  mcp: boolean;
  hooks: boolean;
  /** Its commands go to Reins' shell, or it has none of its own. */
  shell: boolean;
  problems: string[];
  /** What mends them, if connecting again would not. */
  fix?: string;
}

/** The MCP servers in a client's settings, as they are written there, secrets and all. */
export function readServers(client: string, place: SettingsScope): Map<string, unknown> {
  const { mcp } = requireClient(client);
  return new Map(entriesOf(valueAt(loadConfig(mcp.file(place)), mcp.key(place))));
}

/** The names of the MCP servers that a client has in this place, and in the user's settings. */
export function serverNames(client: string, { root, env }: SettingsScope): string[] {
  const { mcp, serverFiles } = requireClient(client);
  const inProject = root === undefined ? [] : serverFiles.project.map((file) => join(root, file));
  return [mcp.file({ env }), ...inProject].flatMap((file) => {
    try {
      return entriesOf(valueAt(loadConfig(file), mcp.key({ env }))).map(([name]) => name);
    } catch {
      // The client has no servers from a file that does not parse.
      return [];
    }
  });
}

const isPresent = (entry: Entry) => locate(loadConfig(entry.file), entry).length > 0;
const filesOf = (entries: Entry[]) => [...new Set(entries.map(({ file }) => file))];

/** Undefined where Reins is not in the settings and never was. */
function inspectWiring(target: Target, installation: Installation): Wiring | undefined {
  const { dataFolder, env } = installation;
  const { userOnly, hooks: described } = requireClient(target.client);
  const place = placeOf(target, env);
  const all = entriesFor(target, installation, NOWHERE);
  const written = all.filter(
    ({ file, part }) => part !== 'shared' && new Backup(dataFolder, file, place.root).read(),
  );
  try {
    const server = readServers(target.client, place).get(SERVER_NAME);
    const serverWords = [valueAt(server, ['command']), listAt(server, ['args'])].flat().map(String);
    const isReached = reaches(currentReach(target, installation), target);
    const entries = all.filter((entry) => isSurelyOurs(entry) || entry.part === 'shell');
    const present = entries.filter((entry) => (entry.part !== 'shared' || isReached) && isPresent(entry));
    if (!server && !present.some(isSurelyOurs) && written.length === 0) return undefined;

    const isHook = ({ part }: Entry) => part === 'hooks' || part === 'shared';
    const hasHooks = present.some(isHook);
    // Where no other entry shares their file, its backup shows that there were hooks.
    const lostHooks = written.some(
      ({ file, part }) =>
        part === 'hooks' && all.every((other) => other.file !== file || other.part === 'hooks'),
    );
    const faults = server ? faultsOf(serverWords, dataFolder) : ['The MCP server entry is missing.'];
    const hookFaults = hasHooks
      ? entries.filter(isHook).flatMap((entry) => faultsOfEntry(entry, target, installation))
      : [];
    const shell = present.filter(({ part }) => part === 'shell');
    const problems = [
      ...faults,
      ...hookFaults,
      ...shell.flatMap((entry) => faultsOfEntry(entry, target, installation)),
      ...(!hasHooks && lostHooks ? ['The hooks are missing.'] : []),
      ...(present.some(({ part }) => part === 'misplaced') ? [MISPLACED] : []),
    ];
    return {
      ...target,
      ...(userOnly && { workspace: optionIn(serverWords, '--workspace') ?? '' }),
      files: filesOf([...present, ...written]),
      mcp: faults.length === 0,
      hooks: hasHooks && hookFaults.length === 0,
      shell: shell.length > 0,
      problems: [...new Set(problems)],
      fix:
        problems.length > 0 && problems.every((problem) => problem === UNTRUSTED)
          ? described?.step
          : undefined,
    };
  } catch (error) {
    if (written.length === 0) return undefined;
    const problems = [messageOf(error)];
    return { ...target, files: filesOf(written), mcp: false, hooks: false, shell: false, problems };
  }
}

const MISPLACED =
  "There are hooks in the project's settings, which the client does not read in every subfolder and worktree.";
const UNTRUSTED = 'The hooks have not been trusted, so they are skipped.';

function faultsOfEntry(entry: Entry, target: Target, { dataFolder, env }: Installation): string[] {
  const { file, kind } = entry;
  const { hooks } = requireClient(target.client);
  const config = loadConfig(file);
  const [path] = locate(config, entry);
  if (!path) return [`The ${entry.path.at(-1)} ${kind} is missing.`];
  const faults = faultsOf(wordsAt(config, entry, path), dataFolder);
  if (kind !== 'hook' || !hooks || 'plugin' in hooks) return faults;

  const { offSwitch, events } = hooks;
  const settings = [config, loadConfig(hooks.file(placeOf(target, env)))];
  if (offSwitch && settings.some((other) => valueAt(other, offSwitch.key) === offSwitch.value))
    return [`${offSwitch.key.join('.')} switches the hooks off. Remove it.`];
  const isNeeded = events[String(entry.path.at(-1))] !== 'session-end';
  const isSkipped = isNeeded && hooks.trusts?.({ file, path, handler: valueAt(config, path) }, env) === false;
  return isSkipped ? [...faults, UNTRUSTED] : faults;
}

const optionIn = (words: string[], name: string) => words.find((_, at) => words[at - 1] === name);

function faultsOf(words: string[], dataFolder: string): string[] {
  // A project that has gone harms no other.
  const gone = words.filter(
    (word, at) => isAbsolute(word) && words[at - 1] !== '--project' && !existsSync(word),
  );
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
  return CLIENTS.map(({ id, title, hooks, shell, userOnly }) => {
    const own = wirings.filter(
      (wiring) => wiring.client === id && ['', workspace].includes(wiring.workspace),
    );
    return {
      id,
      title,
      supportsHooks: hooks !== undefined,
      shell: shell && { keepsItsTool: 'setting' in shell, byDefault: defaultShell(id) === 'reins' },
      mcp: own.some((wiring) => wiring.mcp),
      hooks: own.some((wiring) => wiring.hooks),
      connected: own.some(({ global }) => userOnly ?? !global),
      problems: own.flatMap(({ problems }) => problems),
    };
  });
}
