import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SettingsScope } from '../descriptor';

export const homeOf = (env: NodeJS.ProcessEnv) => env.HOME || homedir();

export function configHome(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homeOf(env), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.APPDATA || join(homeOf(env), 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config');
}

/** A file in the client's folder of the project, or of the user. `variable` can move the user's folder. */
export const inFolder =
  (folder: string, name: string, variable = '') =>
  ({ root, env }: SettingsScope) =>
    join(root ? join(root, folder) : env[variable] || join(homeOf(env), folder), name);
