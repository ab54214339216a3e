import { messageOf, ReinsError } from '../../shared/errors';
import { KEYCHAIN_ITEM_BYTES } from '../platform/account';
import { splittingSecrets } from './split-secrets';

export interface Keychain {
  get(account: string): Promise<string | undefined>;
  set(account: string, secret: string): Promise<void>;
  delete(account: string): Promise<void>;
}

const SERVICE = 'Reins';

/** How libsecret and D-Bus say that there is no keychain at all, as opposed to a locked one. */
const ABSENT =
  /native addon|autolaunch|not provided by any|No such (file|interface)|Could not connect|machine-id|dbus-launch|message bus|Object does not exist|Unknown or unsupported transport|address/i;

/** The OS keychain, or undefined on a machine that has none. */
export async function findKeychain(): Promise<Keychain | undefined> {
  try {
    // Loaded late: on Linux the addon needs libsecret.
    const { default: keytar } = await import('keytar');
    await keytar.getPassword(SERVICE, 'probe');
    const items: Keychain = {
      get: async (account) => (await orLocked(keytar.getPassword(SERVICE, account))) ?? undefined,
      set: (account, secret) => orLocked(keytar.setPassword(SERVICE, account, secret)),
      delete: async (account) => void (await orLocked(keytar.deletePassword(SERVICE, account))),
    };
    return KEYCHAIN_ITEM_BYTES ? splittingSecrets(items, KEYCHAIN_ITEM_BYTES) : items;
  } catch (error) {
    if (ABSENT.test(messageOf(error))) return undefined;
    throw keychainLocked(messageOf(error));
  }
}

export function keychainLocked(detail: string): ReinsError {
  return new ReinsError(
    'KEYCHAIN_LOCKED',
    `The OS keychain is locked or out of reach (${detail}). Unlock it, then try again.`,
  );
}

function orLocked<T>(request: Promise<T>): Promise<T> {
  return request.catch((error: unknown) => Promise.reject(keychainLocked(messageOf(error))));
}
