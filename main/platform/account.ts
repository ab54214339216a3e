import { arch, hostname, platform, userInfo } from 'node:os';

/** The name of the account that Reins runs as. In a container, the account may have only a number. */
export function osAccount(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

export const isSuperuser = () => process.getuid?.() === 0;

export const machineName = hostname;

/** How many bytes one item of the OS keychain can hold, where that is few. */
export const KEYCHAIN_ITEM_BYTES = process.platform === 'win32' ? 2560 : undefined;

/** Such as `linux x64`. */
export const systemName = () => `${platform()} ${arch()}`;
