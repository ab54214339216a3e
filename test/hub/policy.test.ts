import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium, openPage } from './support/browser.ts';
import { deviceOf } from './support/devices.ts';
import { foundTeam, hubInProcess } from './support/hub.ts';
import { traceWith } from './support/sender.ts';

const DRAFT = `rules:
  - effect: deny
    action: tool/file/read
    where: { path: '~/private/**' }
  - effect: ask
    action: tool/file/read
    where: { path: 'infra/**' }
    reviewers: { group: platform, count: 2 }
`;
let hub, admin, owner, team;

beforeAll(async () => {
  hub = await hubInProcess();
  team = await foundTeam(hub);
  [admin, owner] = [team.admin, await team.add('Owner', 'member')];
  for (const home of ['/home/one', '/home/two']) {
    const device = await deviceOf(owner, hub.address, home, { home });
    for (const path of ['/home/one/private/plan.md', 'infra/main.tf', 'README.md']) {
      const parts = [{ action: 'tool/file/read', kind: 'read', fields: { path: [path] } }];
      device.append({
        type: 'trace.ended',
        trace: traceWith({ summary: `read ${path}`, mode: 'manual', parts }),
      });
    }
    await device.flush();
  }
});
afterAll(() => hub.close());

test('a draft is replayed on every device’s history, with each one’s own home folder, and nothing is saved', async () => {
  const { against, replay } = await admin.api('tryPolicy', { text: DRAFT });
  expect([against, replay.window.traces]).toEqual([0, 6]);
  expect(replay.changes).toMatchObject([
    {
      summary: 'read infra/main.tf',
      before: 'allow',
      after: 'ask',
      reviewers: '2 reviewers from platform',
      times: 2,
    },
    { summary: 'read /home/one/private/plan.md', after: 'deny', times: 1 },
  ]);
  const asSaved = `\uFEFF# Saved on Windows\r\n${DRAFT.replaceAll('\n', '\r\n').replaceAll('effect', 'Effect')}`;
  expect((await admin.api('tryPolicy', { text: asSaved })).replay).toEqual(replay);
  expect(await owner.api('managedPolicy')).toBeNull();
});

test.each([
  ['rules:\n\t- effect: deny', 'line 2. A tab'],
  ['forbid_modes: [manual]', 'line 1'],
  ['rules:\n  - { effect: allow, action: tool/file/read, reviewers: { count: 1 } }', 'line 2'],
])('%j cannot be tried or published', async (text, cause) => {
  await expect(admin.api('tryPolicy', { text })).rejects.toThrow(cause);
  await expect(admin.append({ kind: 'policy', text })).rejects.toThrow(cause);
  expect(await owner.api('managedPolicy')).toBeNull();
});

test('an admin publishes only what they saw replayed, and overwrites nobody’s version unseen', async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await openPage(browser, `${hub.url}/#/rules`, admin);
  const press = (name) => page.getByRole('button', { name }).click();
  await press('Write a policy');
  await page.getByLabel('Policy text').fill('rules:\n  - effect: maybe');
  await page.getByRole('button', { name: 'Line 2' }).waitFor();
  await page.getByLabel('Policy text').fill(DRAFT);
  await page.reload();
  await press('Write a policy');
  await press('Replay and review');
  await page.getByText('3 verdicts would change.').waitFor();
  await page.getByText('needs 2 reviewers from platform. The team has none').waitFor();

  await admin.append({ kind: 'policy', text: 'send_content: true\n' });
  await press('Sign and publish');
  await page.getByText('Another change to the team came first').waitFor();
  await press('Back');
  await press('Replay and review');
  await page.getByText('Version 1 was published while you were editing.').waitFor();
  await page.getByRole('button', { name: 'Sign and publish' }).dblclick();
  await page.getByText('Version 2 is published.').waitFor();
  expect(await owner.api('managedPolicy')).toMatchObject({ version: 2, by: 'Admin', text: DRAFT });

  const theirs = await openPage(browser, `${hub.url}/#/rules`, owner, { width: 390, height: 800 });
  await theirs.getByText('2 reviewers from platform').waitFor();
  await theirs.getByLabel('Version').selectOption('1');
  await theirs.getByText('Sent to the hub').waitFor();
  expect(await theirs.getByRole('button', { name: /Edit|Start from/ }).count()).toBe(0);
});

test('an admin is told of a rule that asks for more reviewers than the team has, before publishing and after', async () => {
  const text = DRAFT.replace('platform', 'release');
  const told = async () => [
    (await admin.api('tryPolicy', { text })).warnings.join(),
    (await admin.api('hubStatus')).alerts.map(({ message }) => message).join(),
  ];
  const both = (words) => [expect.stringContaining(words), expect.stringContaining(words)];
  await admin.append({ kind: 'policy', text });
  expect(await told()).toEqual(both('line 5 needs 2 reviewers from release. The team has none'));
  expect((await owner.api('hubStatus')).alerts).toEqual([]);

  await team.add('One', 'reviewer', ['release']);
  const two = await team.add('Two', 'reviewer', ['release']);
  expect(await told()).toEqual([expect.stringContaining('a device that one of them owns'), '']);
  const three = await team.add('Three', 'admin', ['release']);
  expect(await told()).toEqual(['', '']);

  await admin.append({ kind: 'removed', person: three.id });
  await admin.append({ kind: 'person', person: { ...two.listed, passkeys: [] } });
  expect(await told()).toEqual(both('The team has 1 with a passkey'));
});
