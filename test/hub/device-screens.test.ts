import { expect, onTestFinished, test } from 'vitest';
import { startReins } from '../support/plane.ts';
import { expectAccessible } from '../ui/accessible.ts';
import { launchChromium } from './support/browser.ts';
import { asDevice } from './support/device.ts';
import { scriptedHub } from './support/scripted-hub.ts';

const POLICY = `forbid_modes: [bypassPermissions]
rules:
  - effect: ask
    action: tool/file/write
    where: { path: 'prod/**' }
    reviewers: { group: 平台, count: 2 }
    why: 生产环境需要两个人。
  - { effect: allow, action: tool/file/write, where: { path: 'docs/**' } }
`;

test('a person joins, accepts the team’s rules, sees who is still needed and who signed, and leaves', async () => {
  const hub = await scriptedHub();
  const one = await hub.log.add('王芳 <b>', 'reviewer', ['平台']);
  const two = await hub.log.add('Two', 'reviewer', ['平台']);
  await hub.log.append({ kind: 'policy', text: POLICY });
  const device = asDevice(await startReins({ browser: true }));
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const button = (name) => page.getByRole('button', { name, exact: true });
  const open = (address) => page.evaluate((to) => void (location.hash = `#/${to}`), address);
  const shows = async (text) => {
    await page.getByText(text).first().waitFor();
    await expectAccessible(page);
  };
  await page.goto(device.consoleUrl);
  await button('Pause all agents').waitFor();

  await open('settings/team');
  await page.getByLabel('Invitation').fill('https://hub.example');
  await button('Join…').click();
  await shows('not a whole invitation');
  await page.getByLabel('Invitation').fill(hub.invite());
  await button('Join…').click();
  await shows('What will be sent');
  expect(await page.getByText('no longer waiting').count()).toBe(0);
  await button('Approve').click();
  await device.linked();

  await open('rules');
  await shows('2 reviewers from 平台');
  await button('Accept').click();
  await button('Accept').waitFor({ state: 'detached' });
  expect((await device.agent.call('write_file', { path: 'docs/a', content: 'x' })).status).toBe('ok');

  await button('Add rule').click();
  await page.getByLabel('Who approves').selectOption('3');
  await page.getByLabel('From the group').fill('Security');
  await shows('From the group');
  await button('Save').click();
  await page.getByRole('button', { name: 'Change the rule on line 2' }).click();
  await page.getByLabel('Who approves').selectOption('1');
  await page.getByLabel('From the group').fill('');
  await button('Save').click();
  await expect
    .poll(async () => (await device.person.api('policyText')).text)
    .toContain('reviewers: { count: 1 }');

  const pending = await device.agent.call('write_file', { path: 'prod/a', content: '你好\n' });
  const card = await hub.card(pending.approval_id);
  await hub.cast(hub.ballot(one, card));
  await open('approvals');
  await shows('Approved so far by 王芳 <b>. 1 more is needed.');
  expect([await button('Approve').count(), await button('Deny').count()]).toEqual([0, 1]);
  await hub.cast(hub.ballot(two, card));
  await device.agent.outcome(pending);
  await open(`traces/${pending.approval_id}`);
  await shows('checked by the device');
  expect(await page.getByRole('list', { name: 'Ballots' }).innerText()).toMatch(/王芳 <b>.*Two/s);

  await open('settings/team');
  await shows('None waiting.');
  hub.refuses = 'later';
  hub.cut();
  await shows('Last contact');
  await button('Leave').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Leave' }).click();
  await shows('This device has left');
  await button('Stop trying').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Stop trying' }).click();
  await page.getByLabel('Invitation').waitFor();
});
