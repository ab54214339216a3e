import { describe, expect, test } from 'vitest';
import { keychainLocked } from '../../main/storage/keychain.ts';
import { MINUTE } from '../../shared/limits.ts';
import { KEYRING_PROGRAMS, startKeyring } from '../support/keyring.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const CREDENTIAL = { name: 'api', origin: 'https://api.example.invalid', secret: 'hush-hush-hush' };

describe('a keychain that is locked while Reins runs', () => {
  test.runIf(needs('a keychain that is locked later', KEYRING_PROGRAMS))(
    'stops no agent, and refuses a new secret with the cause',
    async () => {
      const { env, lock } = await startKeyring();
      const { connect, signIn, stop } = await serve({ env });
      const [agent, person] = [await connect(), await signIn()];
      lock();
      expect(await agent.call('read_file', { path: 'README.md' })).toMatchObject({ status: 'ok' });
      await expect(person.api('saveCredential', CREDENTIAL)).rejects.toThrow(/Unlock it/);
      expect((await person.api('origins')).credentials).toEqual([]);
      expect(await stop()).toBe(0);
    },
  );

  /** GNOME Keyring cannot be unlocked again without a prompt, so this one is a map. */
  async function withLock() {
    const held = new Map<string, string>();
    const lock = { closed: false };
    const guarded = (use) => async (account, secret) => {
      if (lock.closed) throw keychainLocked('locked');
      return use(account, secret);
    };
    const keychain = {
      get: guarded((account) => held.get(account)),
      set: guarded((account, secret) => held.set(account, secret)),
      delete: guarded((account) => held.delete(account)),
    };
    const start = (setup = {}) => startReins(setup, { findKeychain: async () => keychain });
    return { ...(await start()), held, lock, start };
  }

  test('raises an alert, which goes by itself once it is unlocked', async () => {
    const { agent, person, clock, lock } = await withLock();
    const alertsLater = async () => (clock.advance(5 * MINUTE), (await person.api('status')).alerts);
    lock.closed = true;
    await agent.call('read_file', { path: 'README.md' });
    await expect.poll(alertsLater).toMatchObject([{ message: expect.stringMatching(/Unlock it/) }]);
    lock.closed = false;
    await expect.poll(alertsLater).toEqual([]);
  });

  test('records no change that it refused', async () => {
    const { person, lock } = await withLock();
    const before = await person.api('auditEvents');
    lock.closed = true;
    await expect(person.api('saveCredential', CREDENTIAL)).rejects.toThrow(/Unlock it/);
    expect(await person.api('auditEvents')).toEqual(before);
  });

  test('keeps the earlier secret if the change that brought a new one cannot be recorded', async () => {
    const { person, plane, held } = await withLock();
    await person.api('saveCredential', CREDENTIAL);
    plane.db.exec("CREATE TEMP TRIGGER broken BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no'); END");
    const moved = { ...CREDENTIAL, origin: 'https://other.example.invalid', secret: 'another-secret' };
    await expect(person.api('saveCredential', moved)).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
    plane.db.exec('DROP TRIGGER broken');
    expect((await person.api('origins')).credentials).toMatchObject([{ origin: CREDENTIAL.origin }]);
    expect([...held.values()].filter((value) => value.includes('secret') || value.includes('hush'))).toEqual([
      CREDENTIAL.secret,
    ]);
  });

  test('G7 keeps a removed secret only until the next start', async () => {
    const { person, plane, dataDir, workspace, held, lock, start } = await withLock();
    await person.api('saveCredential', CREDENTIAL);
    lock.closed = true;
    await expect(person.api('removeCredential', { name: 'api' })).rejects.toThrow(/Unlock it/);
    await plane.close();
    lock.closed = false;
    const again = await start({ dataDir, workspace });
    expect((await again.person.api('status')).alerts).toEqual([]);
    expect((await again.person.api('origins')).credentials).toEqual([]);
    expect([...held.values()]).not.toContain(CREDENTIAL.secret);
  });
});
