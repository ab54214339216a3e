import { hkdfSync, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { ReinsError } from '../../shared/errors';
import { randomId } from '../base/digest';
import { keyFiles } from './key-files';
import { type Keychain, keychainLocked } from './keychain';
import type { State } from './state';

export interface KeyHome {
  /** Tells this store's entries from another's in the one keychain. */
  storeId: string;
  storage: 'keychain' | 'file';
}

export interface Keys extends KeyHome {
  /** Where Reins' own keys are kept. */
  safe: Keychain;
  /** One key for each purpose, all from the one root key. */
  derive(purpose: 'approval' | 'undo' | 'checkpoint'): Buffer;
}

export const keyHome = (state: State) => state.cell<KeyHome>('key-home');

/** Loads the root key, or makes it for a new store. Failing to reach a key never causes a new one. */
export async function loadKeys(
  state: State,
  dataFolder: string,
  findKeychain: () => Promise<Keychain | undefined>,
): Promise<Keys> {
  const known = keyHome(state).get();
  const keychain = known?.storage === 'file' ? undefined : await findKeychain();
  if (known?.storage === 'keychain' && !keychain) throw keychainLocked('this store keeps its key there');

  const home: KeyHome = known ?? { storeId: randomId(), storage: keychain ? 'keychain' : 'file' };
  const safe = keychain ?? keyFiles(dataFolder);
  const account = `${home.storeId}.root-key`;
  if (!known) {
    await safe.set(account, randomBytes(32).toString('hex'));
    keyHome(state).set(home);
  }

  const root = await safe.get(account);
  if (root === undefined) {
    throw keychain
      ? keychainLocked('it did not give the signing key')
      : new ReinsError(
          'STORE_UNAVAILABLE',
          `The signing key is missing from ${join(dataFolder, 'keys')}. Restore it from a backup.`,
        );
  }
  return { ...home, safe, derive: (purpose) => Buffer.from(hkdfSync('sha256', root, '', purpose, 32)) };
}

/** For a dry run, which must not touch the keychain. */
export function throwawayKeys(): Keys {
  const safe = {
    get: () => Promise.resolve(undefined),
    set: () => Promise.resolve(),
    delete: () => Promise.resolve(),
  };
  return { storeId: '', storage: 'file', safe, derive: () => randomBytes(32) };
}
