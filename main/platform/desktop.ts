/** Whether a window can open. Only on Linux can a user be logged in without a desktop. */
export const hasDisplay = (env: NodeJS.ProcessEnv) =>
  process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

/** Only macOS shows text beside a tray icon. */
export const TRAY_HAS_TITLE = process.platform === 'darwin';

/** Makes a notification show `text` as it is. Linux's notification servers read the body as markup. */
export const notificationBody = (text: string) =>
  process.platform === 'linux' ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;') : text;
