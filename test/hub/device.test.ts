import { readFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { join, joinedDevice } from './support/device.ts';
import { shownTo, vote } from './support/devices.ts';
import { foundTeam, hubInProcess } from './support/hub.ts';

const POLICY = `
rules:
  - effect: ask
    action: tool/exec/shell
    where: { cmd: 'tee *' }
    reviewers: { group: platform, count: 2 }
`;

test('G10: a real device’s command waits for two reviewers on a real hub, and runs once', async () => {
  const hub = await hubInProcess();
  onTestFinished(() => hub.close());
  const { admin, add } = await foundTeam(hub);
  const owner = await add('Owner', 'reviewer', ['platform']);
  const [one, two] = [await add('One', 'reviewer', ['platform']), await add('Two', 'reviewer', ['platform'])];
  const invite = async () => (await owner.api('inviteDevice')).link;
  const invitation = await invite();
  const device = await joinedDevice(invitation);
  const { agent, person, workspace } = device;
  await expect(person.api('joinTeam', { invitation })).rejects.toThrow('The hub refuses');
  await admin.append({ kind: 'policy', text: POLICY });
  await device.under(1);

  const pending = await agent.call('run_shell', { command: 'echo 一次 | tee -a ran' });
  const asked = { id: pending.approval_id };
  await expect(vote(owner, await shownTo(owner, asked))).rejects.toThrow();
  expect(await vote(one, await shownTo(one, asked))).toMatchObject({ ballot: { state: 'counted' } });
  await expect
    .poll(async () => (await shownTo(two, asked)).reviewers.approvedBy)
    .toMatchObject([{ name: 'One' }]);
  expect(await vote(two, await shownTo(two, asked))).toMatchObject({ ballot: { state: 'counted' } });
  expect((await agent.outcome(pending)).status).toBe('ok');
  expect(readFileSync(joinPath(workspace, 'ran'), 'utf8')).toBe('一次\n');

  const ordinary = await agent.call('write_file', { path: 'a', content: 'x' });
  await vote(owner, await shownTo(owner, { id: ordinary.approval_id }));
  expect((await agent.outcome(ordinary)).status).toBe('ok');

  // Neither being removed nor leaving, with a new invitation after each, looks like tampering.
  await admin.api('removeDevice', { id: device.id });
  await device.linked('refused');
  expect((await join(device, await invite())).status).toBe('ok');
  await device.linked();
  device.plane.trail.note({ type: 'app.large', summary: 'Large.', after: '. '.repeat(2 ** 20) });
  await person.api('eraseTrace', { id: ordinary.approval_id });
  await person.api('leaveTeam');
  await expect.poll(device.membership).toBeNull();
  expect((await join(device, await invite())).status).toBe('ok');
  await device.sent();
  expect(await hub.trail.alertsOf()).toEqual([]);
  expect((await hub.trail.headOf(device.id)).seq).toBeGreaterThanOrEqual(
    (await device.membership()).countersigned,
  );
});
