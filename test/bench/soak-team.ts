// The soak's hub: the device is in a team whose policy sends some commands to two reviewers, and the hub is killed too.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { runnerImport } from 'vite';
import { startPostgres, SUPERUSER_PASSWORD } from '../support/postgres.ts';
import { children, ENV, scratch, until } from './harness.ts';

const support = async (name) =>
  (await runnerImport(join(import.meta.dirname, `../hub/support/${name}.ts`))).module;
const { foundTeam, hubAsChild, newDatabase } = await support('hub');
const { vote } = await support('devices');
const { chainOnDevice, chainOnHub } = await support('both-chains');

const POLICY = `rules: [{ effect: ask, action: tool/exec/shell, where: { cmd: 'echo remote *' }, reviewers: { count: 2 } }]`;

export async function joinTeam({ api }) {
  const postgres = await startPostgres();
  process.once('exit', () => void postgres.halt());
  const database = await newDatabase(`postgres://boss:${SUPERUSER_PASSWORD}@127.0.0.1:${postgres.port}`);
  async function start(port = 0) {
    const started = await hubAsChild({ database, port, dataFolder: scratch(), env: ENV });
    children.add(started.child);
    return started;
  }
  let hub = await start();
  const { admin, add } = await foundTeam(hub);
  const reviewers = [await add('First', 'reviewer'), await add('Second', 'reviewer')];
  await admin.append({ kind: 'policy', text: POLICY });
  const { link } = await (await add('Owner', 'member')).api('inviteDevice');
  await api('decide', { ...(await api('joinTeam', { invitation: link })), outcome: 'approved' });
  await until(() => api('managedRules'), 'The device did not join');

  return {
    /** Both approve every card, twice. `onApproved` is told of it before the second of them signs. */
    async review(onApproved) {
      for (; ; await setTimeout(20)) {
        const cards = await reviewers[0].api('approvals').catch(() => []);
        for (const card of cards.filter(({ remote }) => remote.device.linked).slice(0, 2)) {
          const twice = (reviewer) => Promise.allSettled([vote(reviewer, card), vote(reviewer, card)]);
          await twice(reviewers[0]);
          onApproved(card);
          await twice(reviewers[1]);
        }
      }
    },

    async killHub() {
      await hub.close('SIGKILL');
      hub = await start(hub.port);
    },

    /** Once a running device has sent everything, the hub must have each of its records once. Gives how many. */
    async check({ api, dataDir }) {
      await until(async () => (await api('membership')).recordsWaiting === 0, 'Records did not arrive');
      const { device, countersigned } = await api('membership');
      const onHub = await chainOnHub(database, device);
      assert.deepEqual(
        onHub,
        chainOnDevice(dataDir, countersigned),
        'The hub has other records than the device',
      );
      assert.deepEqual(await admin.api('trailAlerts'), [], 'A kill was taken for tampering');
      await hub.close();
      await postgres.stop();
      return onHub.length;
    },
  };
}
