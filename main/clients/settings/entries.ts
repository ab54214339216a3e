import { join } from 'node:path';
import type { ShellChoice } from '../../../shared/console/clients';
import { commandLine, type Launcher } from '../../platform/command-line';
import { OS_HAS_SANDBOX } from '../../platform/sandbox/choose-back-end';
import { shellProgram } from '../../platform/shell-program';
import { type Setting, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { HOOK_SERVER_NAME, SERVER_NAME } from '../server-names';
import { requireClient } from '../registry';
import { awaitedFolder, supportFolder } from '../support-folder';
import { loadConfig } from './config-file';
import { type Entry, locate, wordsAt } from './entry';
import { entriesOf } from './format';
import { argumentsOf, NOWHERE, type Reach, reachIn } from './reach';

/** One client, for a workspace or, with `global`, for all of the user's. */
export interface Target {
  client: string;
  workspace: string;
  global: boolean;
}

export interface Installation {
  launcher: Launcher;
  dataFolder: string;
  env: NodeJS.ProcessEnv;
}

export function placeOf({ client, workspace, global }: Target, env: NodeJS.ProcessEnv): SettingsScope {
  return { root: global || requireClient(client).userOnly ? undefined : workspace, env };
}

/** Reins' shell is the default wherever it takes nothing away from the client. */
export function defaultShell(client: string): ShellChoice | undefined {
  const { shell } = requireClient(client);
  return shell && ('setting' in shell && OS_HAS_SANDBOX ? 'reins' : 'own');
}

/** All that Reins may have in a client's settings for one target. */
export function entriesFor(target: Target, installation: Installation, reach: Reach): Entry[] {
  return [
    ...serverEntries(target, installation),
    ...hookEntries(target, installation, reach),
    ...shellEntries(target, installation),
  ];
}

/** Where the entries that all projects share say that the client is connected. */
export function currentReach(target: Target, installation: Installation): Reach {
  const shared = hookEntries(target, installation, NOWHERE).filter(({ part }) => part === 'shared');
  const carriers = shared.some(({ kind }) => kind === 'server') ? shared.slice(0, 1) : shared;
  for (const entry of carriers) {
    const config = loadConfig(entry.file);
    const [path] = locate(config, entry);
    if (path) return reachIn(wordsAt(config, entry, path));
  }
  return NOWHERE;
}

/** The files that the entries point to, by path. */
export function supportFiles(client: string, installation: Installation): [string, string][] {
  const { dataFolder, env } = installation;
  const { hooks, shell } = requireClient(client);
  const files = Object.entries(hooks?.quiet?.files ?? {});
  if (shell && 'setting' in shell) {
    const relay = running(installation, 'shell', client, shell.conversationVariable);
    files.push([
      shell.programName(env),
      shellProgram(shell.preamble, awaitedFolder(dataFolder, client), relay),
    ]);
  }
  return files.map(([name, text]) => [join(supportFolder(dataFolder, client), name), text]);
}

const running = ({ launcher, dataFolder }: Installation, ...args: string[]): Launcher => ({
  ...launcher,
  args: [...launcher.args, ...args, '--data-dir', dataFolder],
});

const entryOf = (part: Entry['part'], { file, key: path, ...given }: Setting): Entry =>
  'item' in given
    ? { part, kind: 'item', file, path, value: given.item }
    : { part, kind: 'value', file, path, value: given.value };

const requiredIn = (part: Entry['part'], file: string, fields: unknown): Entry[] =>
  entriesOf(fields).map(([key, value]) => ({ part, kind: 'required', file, path: [key], value }));

function serverEntry(
  client: string,
  place: SettingsScope,
  name: string,
  launcher: Launcher,
): Omit<Entry, 'part'> {
  const { mcp } = requireClient(client);
  const value = { ...mcp.fields, ...(mcp.launch?.(launcher) ?? launcher) };
  return { kind: 'server', file: mcp.file(place), path: [...mcp.key(place), name], value };
}

function serverEntries(target: Target, installation: Installation): Entry[] {
  const { client } = target;
  const descriptor = requireClient(client);
  const { mcp, userOnly } = descriptor;
  const place = placeOf(target, installation.env);
  const workspace = target.global && !userOnly ? mcp.projectVariable : target.workspace;
  const server = running(
    installation,
    'mcp',
    '--client',
    client,
    ...(workspace ? ['--workspace', workspace] : []),
  );
  return [
    ...requiredIn('mcp', mcp.file(place), mcp.requires),
    { part: 'mcp', ...serverEntry(client, place, SERVER_NAME, server) },
    ...(descriptor.allow ? [entryOf('mcp', descriptor.allow(place))] : []),
  ];
}

function hookEntries(target: Target, installation: Installation, reach: Reach): Entry[] {
  const { client } = target;
  const { dataFolder, env } = installation;
  const { hooks } = requireClient(client);
  if (!hooks) return [];
  const place = placeOf(target, env);
  const [part, file] = hooks.userWide
    ? (['shared', hooks.file({ env })] as const)
    : (['hooks', hooks.file(place)] as const);
  const hook = (...args: string[]) =>
    running(installation, 'hook', client, '--timeout', `${TIMEOUT_S}`, ...args);
  const reached = argumentsOf(reach, hooks.userWide === true);
  const server = hook('--serve', ...reached);
  if ('plugin' in hooks) return [{ part, kind: 'plugin', file, path: ['text'], value: hooks.plugin(server) }];

  // Where there is a server, it alone lists the projects, since a client may distrust a hook that has changed.
  const own = hooks.userWide && !hooks.served ? reached : [];
  const listed = Object.keys(hooks.events).map((event): Entry => {
    const value = hooks.entry(event, commandLine(hook('--event', event, ...own), hooks.usesGitBash));
    return { part, kind: 'hook', file, path: ['hooks', event], value };
  });
  const inProject = hooks.file(place);
  return [
    ...(hooks.served
      ? [{ part: 'shared', ...serverEntry(client, { env }, HOOK_SERVER_NAME, server) } as const]
      : []),
    ...requiredIn(part, file, hooks.requires),
    ...listed,
    ...(inProject === file
      ? []
      : listed.map((entry): Entry => ({ ...entry, part: 'misplaced', file: inProject }))),
    ...(hooks.quiet?.settings(place, supportFolder(dataFolder, client)) ?? []).map((setting) =>
      entryOf('hooks', setting),
    ),
  ];
}

function shellEntries(target: Target, { dataFolder, env }: Installation): Entry[] {
  const { shell } = requireClient(target.client);
  const place = placeOf(target, env);
  if (!shell || 'step' in shell) return [];
  if ('removal' in shell) return [entryOf('shell', shell.removal(place))];
  const program = join(supportFolder(dataFolder, target.client), shell.programName(env));
  return [{ ...entryOf('shell', shell.setting(place, program)), kind: 'program' }];
}
