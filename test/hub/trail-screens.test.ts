import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { randomId } from '../../main/base/digest.ts';
import { invitationIn } from '../../shared/team/invitation.ts';
import { launchChromium, openPage } from './support/browser.ts';
import { verifiedTwice } from './support/bundles.ts';
import { foundTeam, hubInProcess } from './support/hub.ts';
import { Sender } from './support/sender.ts';
import { SimulatedDevice } from './support/simulated-device.ts';

const PHONE = { width: 390, height: 780 };
let hub, browser, admin, member, laptop;
beforeAll(async () => {
  [hub, browser] = await Promise.all([hubInProcess(), launchChromium()]);
  const team = await foundTeam(hub);
  [admin, member] = [team.admin, await team.add('王芳', 'member')];
  const joining = Object.assign(new SimulatedDevice('笔记本'), { origin: hub.url });
  const { secret } = invitationIn((await member.api('inviteDevice')).link);
  await (await joining.hello(hub.address, { invitation: secret })).next('welcome');
  const { id, signer } = joining;
  laptop = Object.assign(new Sender(member.id, '笔记本'), { id, signer, key: signer.publicKey });
  laptop.repositories = { '/home/dev/api': 'github.com/acme/api' };
  const effects = { files: [{ path: '文档/说明.md', change: 'modified' }], complete: true };
  const first = laptop.act({ summary: 'edit 文档/说明.md', session_id: randomId(), effects });
  await laptop.sendTo(hub);
  const server = new Sender(admin.id, 'Server');
  server.act({ id: first.id, summary: 'run <b>make</b>', session_id: first.session_id });
  await server.sendTo(hub);
});
afterAll(() => Promise.all([hub.close(), browser.close()]));

const button = (page, name) => page.getByRole('button', { name });
const rowsOf = (page) => page.getByRole('rowgroup').getByRole('row');
const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

test('an admin filters by person, opens a trace, exports it, and acknowledges an alert', async () => {
  const page = await openPage(browser, `${hub.url}/#/traces`, admin);
  await rowsOf(page).filter({ hasText: 'run <b>make</b>' }).click();
  const trace = page.getByRole('article', { name: 'Trace' });
  await trace.getByText('Server (Admin)').waitFor();
  await page.getByLabel('Person').selectOption({ label: '王芳' });
  await expect.poll(() => rowsOf(page).count()).toBe(1);
  await rowsOf(page).click();
  await trace.getByText('github.com/acme/api').waitFor();
  expect(await button(page, /Erase|Undo|Open a bundle|Chain not/).count()).toBe(0);

  await button(page, 'Export…').click();
  await page.getByText('Only what matches: person 王芳.').waitFor();
  await page.getByLabel('Signed bundle').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Export', exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ]);
  const { chains } = await verifiedTwice(readFileSync(await download.path(), 'utf8'));
  expect(chains.map(({ name }) => name)).toEqual(['笔记本', 'The hub']);
  await page.keyboard.press('Escape');

  await laptop.greet(hub, 'Record 1 was edited.');
  await button(page, '1 alert').click();
  await button(page, 'Acknowledge…').click();
  await page.getByLabel('What happened').fill('A disk failed.');
  await page.keyboard.press('Enter');
  await page.getByText('Admin acknowledged it: “A disk failed.”').waitFor();
});

test('on a phone, a member goes from a device to its trace and its session, and is offered nothing that cannot work', async () => {
  const page = await openPage(browser, `${hub.url}/#/devices`, member, PHONE);
  await page.locator('summary').getByText('笔记本').click();
  await button(page, 'See its traces').click();
  await rowsOf(page).click();
  expect([await button(page, /Export/).count(), await overflows(page)]).toEqual([0, false]);
  await page.getByRole('link', { name: 'agent 1' }).click();
  await button(page, /edit 文档/).click();
  await page.getByRole('link', { name: 'Open the trace' }).waitFor();
  expect([
    await button(page, /Roll back|Undo|End session|Reopen|Changes/).count(),
    await overflows(page),
  ]).toEqual([0, false]);
  await page.getByRole('heading').getByRole('link', { name: 'Sessions' }).click();
  await page.getByText('王芳 on 笔记本').waitFor();
  expect([await page.getByRole('alert').count(), await overflows(page)]).toEqual([0, false]);
});
