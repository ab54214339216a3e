import { app } from 'electron';
import { loginFile, type LoginItem } from '../platform/login-item';

/** Electron's login item takes arguments only on Windows, and the data folder is one. */
export function desktopLoginItem(dataFolder: string): LoginItem {
  const args = [...(app.isPackaged ? [] : [app.getAppPath()]), `--data-dir=${dataFolder}`];
  const quoted = args.map((word) => `"${word}"`);
  return (
    loginFile([process.env.APPIMAGE ?? process.execPath, ...args], process.env) ?? {
      isEnabled: () => app.getLoginItemSettings({ args: quoted }).openAtLogin,
      setEnabled: (openAtLogin) => app.setLoginItemSettings({ openAtLogin, args: quoted }),
    }
  );
}
