import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ReinsError } from '../../shared/errors';
import { EXTENSION_ID, NATIVE_HOST } from '../../shared/surface/extension';
import { terminalPerson } from '../core/sessions/preferences';
import { recordFromOutside } from '../features/audit/outside';
import { browserFolders, nativeHostFiles } from '../platform/native-hosts';
import { followLinks } from '../platform/paths';
import { replaceFile } from '../platform/replace-file';
import { planeOptions } from './host';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

/** It stands for every browser that is built on Chromium. */
export const BROWSER = 'chrome';

interface BrowserOptions extends GlobalOptions {
  userDataDir?: string;
  dryRun?: boolean;
}

/** Lets the extension reach this Reins, or no longer. It touches only files of Reins' own, so it asks nothing. */
export async function connectBrowser(connects: boolean, options: BrowserOptions): Promise<void> {
  const { userDataDir, dryRun, json } = options;
  const { host, env, clock, dataFolder: named } = planeOptions(options);
  const dataFolder = followLinks(named);
  const argv = [host.launcher.command, ...host.launcher.args, 'native-host', '--data-dir', dataFolder];
  const folders = userDataDir === undefined ? browserFolders(env) : [resolve(userDataDir)];
  if (connects && folders.length === 0) {
    throw new ReinsError(
      'NOT_FOUND',
      'Chrome, Chromium, Brave, Edge and Vivaldi have no settings here. Start the browser once, or name its folder with --user-data-dir.',
    );
  }
  const files = folders
    .flatMap((folder) => nativeHostFiles(folder, NATIVE_HOST, EXTENSION_ID, argv))
    .filter(({ path, text }) =>
      existsSync(path) ? !connects || readFileSync(path, 'utf8') !== text : connects,
    );
  const paths = files.map(({ path }) => path);

  const done = connects ? 'connected' : 'disconnected';
  const applied = !dryRun && files.length > 0;
  if (applied) {
    const summary = `The browser extension was ${done}.`;
    const event = { type: `client.${done}`, summary, after: { files: paths }, by: terminalPerson() } as const;
    await recordFromOutside(dataFolder, event, env, clock);
    for (const { path, text, mode } of files) {
      if (connects) {
        replaceFile(followLinks(path), text);
        chmodSync(path, mode);
      } else rmSync(path);
    }
  }

  const extension = join(host.buildFolder, 'page', 'extension');
  const steps = connects
    ? [
        `Open chrome://extensions, turn on Developer mode, choose "Load unpacked" and pick ${extension}`,
        'Keep Reins running, and click the extension on the tab that you want to pair.',
      ]
    : ['Remove the extension at chrome://extensions. That also ends the pairings of open tabs.'];
  if (json) return console.log(JSON.stringify({ client: BROWSER, applied, files: paths, extension, steps }));
  for (const path of paths) console.log(printable(`${connects ? 'Write' : 'Remove'} ${path}`));
  if (dryRun) return console.log('This was a dry run. Nothing was written.');
  console.log(`The browser is ${applied ? '' : 'already '}${done}. Next:`);
  for (const step of steps) console.log(printable(`  - ${step}`));
}
