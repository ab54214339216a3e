import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { readText } from '../support/folders.ts';
import { startPostgres, SUPERUSER_PASSWORD } from '../support/postgres.ts';
import { chainOnDevice, chainOnHub } from './support/both-chains.ts';
import { joinedDevice } from './support/device.ts';
import { shownTo, vote } from './support/devices.ts';
import { startFront } from './support/front.ts';
import { foundTeam, hubAsChild, newDatabase } from './support/hub.ts';
import { traceWith } from './support/sender.ts';
import { SimulatedDevice } from './support/simulated-device.ts';

const POLICY = `rules: [{ effect: ask, action: tool/exec/shell, where: { cmd: 'tee *' }, reviewers: { count: 1 } }]`;
const PATIENTLY = { timeout: 60_000 };

test('a killed process, a stopped PostgreSQL and a cut cable, under load, lose no record, double none and hold up no work', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const database = await newDatabase(`postgres://boss:${SUPERUSER_PASSWORD}@127.0.0.1:${postgres.port}`);
  const front = await startFront();
  onTestFinished(front.close);
  const processes = [];
  async function startProcess(at) {
    const started = (processes[at] = await hubAsChild({ database, url: front.url }));
    front.ports[at] = started.port;
    onTestFinished(() => started.close('SIGKILL'));
  }
  await Promise.all([0, 1].map(startProcess));
  const { admin, add } = await foundTeam(processes.find(({ setupUrl }) => setupUrl));
  const owner = await add('Owner', 'member');
  await admin.append({ kind: 'policy', text: POLICY });
  const invite = async () => (await owner.api('inviteDevice')).link;

  let isWorking = true;
  onTestFinished(() => void (isWorking = false));
  const real = [];
  while (real.length < 2)
    real.push({ ...(await joinedDevice(await invite(), { mode: 'acceptEdits' })), done: 0 });
  const simulated = [];
  for (let n = 0; n < 10; n++) simulated.push(await new SimulatedDevice().join(await invite()));
  const load = Promise.all([
    ...real.map(async (device) => {
      for (; isWorking; device.done++, await setTimeout(10)) {
        const { status } = await device.agent.call('write_file', {
          path: 'count',
          content: `${device.done}`,
        });
        expect(status).toBe('ok');
      }
    }),
    ...simulated.map(async (device) => {
      for (; isWorking || device.rows.length > 0; await setTimeout(50)) {
        for (let n = 0; isWorking && n < 5; n++) device.append({ type: 'trace.ended', trace: traceWith() });
        await device.flush().catch(() => setTimeout(1000).then(() => device.connect().catch(() => {})));
      }
    }),
  ]);

  /** Waits until each of these counts has grown. */
  async function growing(counts, by) {
    const before = await counts();
    await expect
      .poll(async () => (await counts()).every((count, at) => count >= before[at] + by), PATIENTLY)
      .toBe(true);
  }
  const countersigned = async (device) => (await device.membership()).countersigned ?? 0;
  const workGoesOn = () => growing(() => real.map(({ done }) => done), 15);
  const recordsArrive = () =>
    growing(
      async () => [
        ...(await Promise.all(real.map(countersigned))),
        ...simulated.map(({ stored }) => stored.seq),
      ],
      10,
    );

  await recordsArrive();
  for (const at of [0, 1]) {
    await processes[at].close('SIGKILL');
    await recordsArrive();
    await startProcess(at);
  }
  await postgres.halt();
  await workGoesOn();
  await postgres.start();
  await recordsArrive();

  front.cut();
  const [{ agent, workspace }] = real;
  const pending = await agent.call('run_shell', { command: 'echo once | tee -a ran' });
  await workGoesOn();
  front.mend();
  const reviewer = admin.at(processes[0]);
  await recordsArrive();
  await vote(reviewer, await shownTo(reviewer, { id: pending.approval_id }));
  expect((await agent.outcome(pending)).status).toBe('ok');
  expect(readText(workspace, 'ran')).toBe('once\n');

  isWorking = false;
  await load;
  for (const device of real) {
    await device.sent();
    const [through, onHub] = [await countersigned(device), await chainOnHub(database, device.id)];
    expect(onHub).toEqual(chainOnDevice(device.dataDir, through));
    expect(await reviewer.api('traceCount', { filter: { device: device.id, text: 'count' } })).toBe(
      device.done,
    );
  }
  for (const { id, head } of simulated) {
    const onHub = await chainOnHub(database, id);
    expect(onHub.map((line) => parseInt(line))).toEqual(Array.from({ length: head.seq }, (_, at) => at + 1));
    expect(onHub.at(-1)).toContain(head.link);
  }
  expect(await reviewer.api('trailAlerts')).toEqual([]);
}, 240_000);
