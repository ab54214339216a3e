import { join } from 'node:path';

/** Whether a window can open. Only on Linux can a user be logged in without a desktop. */
export const hasDisplay = (env: NodeJS.ProcessEnv) =>
  process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

/** Only macOS shows text beside a tray icon. */
export const TRAY_HAS_TITLE = process.platform === 'darwin';

/** Makes a notification show `text` as it is. Linux's notification servers read the body as markup. */
export const notificationBody = (text: string) =>
  process.platform === 'linux' ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;') : text;

/** Windows shows an app's notifications only under the id that its installer gave its shortcut. */
export const NEEDS_APP_ID = process.platform === 'win32';

const FROM_RESOURCES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'MacOS/Reins',
  win32: 'Reins.exe',
};

/** The packaged app's program, if `folder` is part of its `reins` command. */
export function packagedApp(folder: string, platform = process.platform): string | undefined {
  const resources = /^(.*)[\\/]app\.asar\.unpacked[\\/]/s.exec(folder)?.[1];
  return resources && join(resources, '..', FROM_RESOURCES[platform] ?? 'reins-desktop');
}
