import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { systemCode } from '../../shared/errors';
import type { Keychain } from './keychain';

/** Where there is no keychain, Reins' own keys are owner-only files, as ssh keeps them. A user's never are. */
export function keyFiles(dataFolder: string): Keychain {
  const folder = join(dataFolder, 'keys');
  const fileOf = (account: string) => join(folder, encodeURIComponent(account));
  return {
    async get(account) {
      try {
        return await readFile(fileOf(account), 'utf8');
      } catch (error) {
        if (systemCode(error) === 'ENOENT') return undefined;
        throw error;
      }
    },
    async set(account, secret) {
      const draft = `${fileOf(account)}.${process.pid}`;
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, secret, { mode: 0o600, flush: true });
      await rename(draft, fileOf(account));
    },
    delete: (account) => rm(fileOf(account), { force: true }),
  };
}
