import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll } from 'vitest';

// Every test file gets its own HOME and temporary folder, and no way to the real keychain or data folder.
const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'reins-')));
process.env.HOME = mkdtempSync(join(root, 'home-'));
process.env.TMPDIR = root;
if (process.platform === 'win32') {
  const home = process.env.HOME;
  Object.assign(process.env, { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home, TEMP: root, TMP: root });
}
process.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(root, 'no-bus')}`;
for (const name of Object.keys(process.env)) {
  if (/^(REINS|OTEL|SURFACE|GIT)_|^XDG_\w+_HOME$/.test(name)) Reflect.deleteProperty(process.env, name);
}
writeFileSync(
  join(process.env.HOME, '.gitconfig'),
  '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n',
);
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

fc.configureGlobal({ seed: 20261231 });
