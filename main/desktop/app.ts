import { dirname, join } from 'node:path';
import { app, dialog, shell } from 'electron';
import { systemClock } from '../../shared/clock';
import { toReinsError } from '../../shared/errors';
import { SECOND } from '../../shared/limits';
import { type ControlPlane, startControlPlane } from '../control-plane';
import type { Host } from '../features/host';
import { NEEDS_APP_ID } from '../platform/desktop';
import { nodeCommand } from '../platform/node-command';
import { dataFolder } from '../platform/user-folders';
import { prepareDataFolder } from '../storage/claim';
import { findKeychain } from '../storage/keychain';
import { completeEnvironment } from './environment';
import { type Flags, readFlags } from './flags';
import { serveIpc } from './ipc';
import { desktopLoginItem } from './login-item';
import { Notifications } from './notifications';
import { showTray } from './tray';
import { ConsoleWindow, registerScheme } from './window';

/** As in `build/electron-builder.yml`. */
const APP_ID = 'app.reins.desktop';

async function start(): Promise<void> {
  const flags = readFlags(process.argv);
  const folder = dataFolder(flags['data-dir'], process.env);
  const buildFolder = dirname(__dirname);

  // Electron's lock goes by this folder, so a second launch on the same data only raises the first one's window.
  prepareDataFolder(folder);
  app.setPath('userData', join(folder, 'window'));
  if (!app.requestSingleInstanceLock({ demo: flags.demo })) return app.quit();
  // The user's shell may take seconds. Only what starts a program waits for it.
  const environment = completeEnvironment(process.env, systemClock);
  // With no installer's shortcut, Windows knows the app only by its program.
  if (NEEDS_APP_ID) app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  registerScheme();
  await app.whenReady();

  const window = new ConsoleWindow(buildFolder);
  const notifications = new Notifications(window, systemClock);
  const host: Host = {
    channel: 'desktop',
    buildFolder,
    launcher: nodeCommand(join(__dirname, 'reins.cjs')),
    envComplete: environment,
    loginItem: desktopLoginItem(folder),
    notify: (notice) => notifications.show(notice),
    openInBrowser: (url) => shell.openExternal(url),
    async pickFile({ saveAs }) {
      if (saveAs === undefined)
        return (await dialog.showOpenDialog({ properties: ['openFile'] })).filePaths[0] ?? null;
      return (await dialog.showSaveDialog({ defaultPath: saveAs })).filePath || null;
    },
    pickFolder: async () =>
      (await dialog.showOpenDialog({ properties: ['openDirectory'] })).filePaths[0] ?? null,
  };
  const plane = await startOrExplain(flags, folder, host);
  if (!plane) return app.exit(1);

  notifications.wanted = () => plane.preferences.settings.notifications;
  notifications.reportTo((problem) => plane.alerts.advise('notifications', problem));
  void environment.then((problem) => plane.alerts.advise('environment', problem));
  plane.log.catchStrayErrors();
  serveIpc(plane, window);
  showTray(plane, window);
  window.show();
  stayUntilQuit(plane);
  app.on('activate', () => window.show());
  app.on('second-instance', (_event, _argv, _folder, data) => {
    window.show();
    if (data instanceof Object && 'demo' in data && data.demo)
      void plane.console.call(plane.owner(), 'startDemo', {});
  });
  if (flags.demo) await plane.demo.start(plane.owner().person);
}

/** A locked keychain or a busy port can be put right while the dialog is open. */
async function startOrExplain(flags: Flags, folder: string, host: Host): Promise<ControlPlane | undefined> {
  try {
    return await startControlPlane({
      dataFolder: folder,
      port: flags.port,
      holdMs: flags.hold * SECOND,
      startMode: flags.mode,
      allowBypass: flags['dangerously-allow-bypass'],
      gatewayConfig: flags['gateway-config'],
      host,
      env: process.env,
      clock: systemClock,
      findKeychain,
    });
  } catch (error) {
    const { code, message: detail } = toReinsError(error);
    console.error(`reins: ${detail}`);
    const buttons = ['Quit', 'Try again', ...(code === 'PORT_IN_USE' ? ['Use another port'] : [])];
    const { response } = await dialog.showMessageBox({
      type: 'error',
      message: 'Reins cannot start',
      detail,
      buttons,
    });
    if (response === 0) return undefined;
    return startOrExplain(response === 2 ? { ...flags, port: 0 } : flags, folder, host);
  }
}

function stayUntilQuit(plane: ControlPlane): void {
  // Having a listener is what keeps Electron from quitting with its last window.
  app.on('window-all-closed', () => {});
  app.on('will-quit', (event) => {
    event.preventDefault();
    void plane.close().finally(() => app.exit());
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => app.quit());
}

start().catch((error: unknown) => {
  const { message } = toReinsError(error);
  console.error(`reins: ${message}`);
  dialog.showErrorBox('Reins cannot start', message);
  app.exit(1);
});
