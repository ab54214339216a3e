import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from './replace-file';
import { configHome, homeFolder } from './user-folders';

export interface LoginItem {
  isEnabled(): boolean;
  setEnabled(enabled: boolean): void;
}

/** An XDG autostart entry or a launchd agent that runs `argv`. Windows has no such file. */
export function loginFile(argv: string[], env: NodeJS.ProcessEnv): LoginItem | undefined {
  if (process.platform === 'win32') return undefined;
  const [file, text] =
    process.platform === 'darwin'
      ? [join(homeFolder(env), 'Library', 'LaunchAgents', 'reins.plist'), launchAgent(argv)]
      : [join(configHome(env), 'autostart', 'reins.desktop'), desktopEntry(argv)];
  return {
    isEnabled: () => existsSync(file),
    setEnabled: (enabled) => (enabled ? replaceFile(file, text) : rmSync(file, { force: true })),
  };
}

function desktopEntry(argv: string[]): string {
  // An argument is escaped once for its quotes, and again as the value of a key.
  const quoted = argv.map((word) => `"${word.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`);
  const exec = quoted.join(' ').replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return `[Desktop Entry]\nType=Application\nName=Reins\nExec=${exec}\nTerminal=false\n`;
}

function launchAgent(argv: string[]): string {
  const strings = argv.map(
    (word) => `<string>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>reins</string>
  <key>ProgramArguments</key><array>${strings.join('')}</array>
  <key>RunAtLoad</key><true/>
</dict>
</plist>
`;
}
