import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ReinsError } from '../../shared/errors';
import { shellWords } from './command-line';
import { configHome } from './user-folders';

/** Each browser's user data folder, below the place where desktop apps keep their settings. */
const BROWSERS = {
  linux: [
    'google-chrome',
    'google-chrome-beta',
    'google-chrome-unstable',
    'chromium',
    'BraveSoftware/Brave-Browser',
    'microsoft-edge',
    'vivaldi',
  ],
  darwin: [
    'Google/Chrome',
    'Google/Chrome Beta',
    'Google/Chrome Canary',
    'Chromium',
    'BraveSoftware/Brave-Browser',
    'Microsoft Edge',
    'Vivaldi',
  ],
};

/** The user data folders of the browsers that this account has run. */
export function browserFolders(env: NodeJS.ProcessEnv): string[] {
  const names = BROWSERS[process.platform === 'darwin' ? 'darwin' : 'linux'];
  return names.map((name) => join(configHome(env), name)).filter((folder) => existsSync(folder));
}

/** The files that let one extension start `argv`. A manifest can name only a program, so a script adds the arguments. */
export function nativeHostFiles(folder: string, name: string, extensionId: string, argv: string[]) {
  if (process.platform === 'win32')
    throw new ReinsError('UNSUPPORTED', 'The browser extension cannot be registered on Windows yet.');
  const base = join(folder, 'NativeMessagingHosts', name);
  const manifest = {
    name,
    description: 'Reins',
    path: `${base}.sh`,
    type: 'stdio',
    allowed_origins: [`chrome-extension://${extensionId}/`],
  };
  return [
    { path: manifest.path, mode: 0o700, text: `#!/bin/sh\nexec ${shellWords(argv)}\n` },
    { path: `${base}.json`, mode: 0o600, text: `${JSON.stringify(manifest, null, 2)}\n` },
  ];
}
