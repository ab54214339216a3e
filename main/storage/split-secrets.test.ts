import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splittingSecrets } from './split-secrets.ts';

const ITEM_BYTES = 100;

/** It refuses what the Credential Manager would, and locks after `writesLeft` writes. */
function smallKeychain(stored = new Map()) {
  const state = { stored, writesLeft: Infinity };
  const items = {
    get: async (account) => stored.get(account),
    async set(account, secret) {
      if (Buffer.byteLength(secret) > ITEM_BYTES) throw new Error('The stub received bad data.');
      if (state.writesLeft-- <= 0) throw new Error('locked');
      stored.set(account, secret);
    },
    delete: async (account) => void stored.delete(account),
  };
  return Object.assign(state, { keychain: splittingSecrets(items, ITEM_BYTES) });
}

test('the last secret of any length comes back, and deleting it leaves nothing', async () => {
  const secret = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }),
    fc.constant('reins-secret-in-pieces abc 2'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(secret, { minLength: 1, maxLength: 3 }), async (secrets) => {
      const { keychain, stored } = smallKeychain();
      await Promise.all(secrets.map((each) => keychain.set('a', each)));
      expect(await keychain.get('a')).toBe(secrets.at(-1));
      await keychain.delete('a');
      expect(stored.size).toBe(0);
    }),
  );
});

test('a secret that fits is read and stored as one plain item', async () => {
  const { keychain, stored } = smallKeychain(new Map([['old', 'from 0.1.0']]));
  await keychain.set('new', 'x'.repeat(ITEM_BYTES));
  expect([await keychain.get('old'), stored.get('new')]).toEqual(['from 0.1.0', 'x'.repeat(ITEM_BYTES)]);
});

test.each([0, 1, 4])('a keychain that locks after %i writes keeps the earlier secret', async (writes) => {
  const small = smallKeychain();
  await small.keychain.set('a', 'e'.repeat(200));
  const before = new Map(small.stored);
  small.writesLeft = writes;
  await expect(small.keychain.set('a', 'n'.repeat(300))).rejects.toThrow('locked');
  expect(small.stored).toEqual(before);
});
