// `reins hook` needs the data folder on every tool call, so this file imports nothing of Reins' own.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

type Env = NodeJS.ProcessEnv;

/** The home folder, if the environment names one. */
export const homeNamedIn = (env?: Env) => env?.HOME || env?.USERPROFILE;

export const homeFolder = (env?: Env) => homeNamedIn(env) || homedir();

/** Replaces a leading `~`. Another account's `~name` stays as it is written. */
export const expandHome = (path: string, home?: string) =>
  path.replace(/^~(?=[\\/]|$)/, () => home ?? homeFolder());

/** The folders of HOME that macOS lets a program look into only with the user's leave. */
export function guardedFolders(home: string): string[] {
  const names = ['Desktop', 'Documents', 'Downloads', 'Library', 'Movies', 'Music', 'Pictures'];
  return process.platform === 'darwin' ? names.map((name) => join(home, name)) : [];
}

/** Where desktop apps keep their settings. */
export function configHome(env: Env): string {
  if (process.platform === 'darwin') return join(homeFolder(env), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.APPDATA || join(homeFolder(env), 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || join(homeFolder(env), '.config');
}

export const stateHome = (env: Env) => env.XDG_STATE_HOME || join(homeFolder(env), '.local', 'state');

export const cacheHome = (env: Env) => env.XDG_CACHE_HOME || join(homeFolder(env), '.cache');

/** Where Reins keeps its store, its keys and its local socket. */
export function dataFolder(option: string | undefined, env: Env): string {
  return resolve(option || env.REINS_DATA_DIR || join(dataHome(env), 'reins'));
}

function dataHome(env: Env): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
}
