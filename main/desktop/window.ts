import { join } from 'node:path';
import { app, BrowserWindow, type IpcMainInvokeEvent, nativeTheme, protocol, session } from 'electron';
import { type Address, toFragment } from '../../shared/console/address';
import { type ConsoleEvent, ipcChannel } from '../../shared/console/contract';
import { serveAsset } from '../base/net/assets';

const SCHEME = 'reins';
const HOME = `${SCHEME}://console/`;

/** The interface has an origin of its own, where file: pages would all share one. Call it before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** The one window. Closing it frees it, and Reins carries on. */
export class ConsoleWindow {
  private window?: BrowserWindow;

  constructor(private readonly buildFolder: string) {
    protocol.handle(SCHEME, ({ url }) => serveAsset(buildFolder, url));
    session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
      grant(permission === 'clipboard-sanitized-write'),
    );
  }

  get focused(): boolean {
    return this.window?.isFocused() ?? false;
  }

  /** Only ever called for something that the person did. A new window starts on Approvals, or at `to`. */
  show(to?: Address): void {
    if (to) this.send({ type: 'show', to });
    this.window ??= this.create(to);
    if (this.window.isMinimized()) this.window.restore();
    this.window.show();
  }

  /** In place of a notification. It takes no focus, and ends when the person turns to Reins. */
  drawEye(): void {
    if (app.dock) app.dock.bounce('critical');
    else if (!this.focused) this.window?.flashFrame(true);
  }

  send(event: ConsoleEvent): void {
    if (this.window && !this.window.webContents.isCrashed())
      this.window.webContents.send(ipcChannel('event'), event);
  }

  /** Whether a message came from our own page, in the top frame of our own window. */
  sent({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
    return (
      sender === this.window?.webContents &&
      senderFrame === sender.mainFrame &&
      senderFrame.url.startsWith(HOME)
    );
  }

  private create(at?: Address): BrowserWindow {
    const window = new BrowserWindow({
      title: 'Reins',
      width: 1180,
      height: 780,
      minWidth: 420,
      minHeight: 420,
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e0e11' : '#f4f4f6',
      webPreferences: {
        preload: join(this.buildFolder, 'preload', 'bridge.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        // It would fetch dictionaries from the network.
        spellcheck: false,
      },
    });
    const { webContents } = window;
    webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    webContents.on('will-navigate', (event) => event.preventDefault());
    webContents.on('render-process-gone', (_event, { reason }) => {
      // All state is in this process, so a new page loses nothing.
      if (reason !== 'clean-exit' && reason !== 'launch-failed')
        setImmediate(() => void window.loadURL(HOME));
    });
    window.on('focus', () => window.flashFrame(false));
    window.on('close', () => (this.window = undefined));
    void window.loadURL(at ? HOME + toFragment(at) : HOME);
    return window;
  }
}
