import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { findKeychain } from '../../main/storage/keychain.ts';

test('the Credential Manager keeps a long secret, in items that it has room for', async () => {
  const { default: keytar } = await import('keytar');
  const [keychain, account, secret] = [
    await findKeychain(),
    `test-${randomUUID()}`,
    'sign-in 文'.repeat(1000),
  ];
  const items = async () =>
    (await keytar.findCredentials('Reins')).filter((item) => item.account.startsWith(account));
  onTestFinished(() => keychain.delete(account));

  await keychain.set(account, secret);
  expect(await keychain.get(account)).toBe(secret);
  // Wine would take an item of any size.
  expect(Math.max(...(await items()).map(({ password }) => Buffer.byteLength(password)))).toBe(2560);
  await keychain.delete(account);
  expect(await items()).toEqual([]);
});
