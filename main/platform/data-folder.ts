import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** `reins hook` needs this on every tool call, so this file imports nothing heavy. */
export function dataFolder(option: string | undefined, env: NodeJS.ProcessEnv): string {
  return resolve(option || env.REINS_DATA_DIR || join(userDataHome(env), 'reins'));
}

function userDataHome(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
}
