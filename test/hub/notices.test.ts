import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { SECOND } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { httpServer } from '../support/http-server.ts';
import { launchChromium, openPage } from './support/browser.ts';
import { deviceOf, shownTo } from './support/devices.ts';
import { foundTeam, hubInProcess, query } from './support/hub.ts';
import { Sender } from './support/sender.ts';

const clock = new TestClock();
const needing = (group) => ({ reviewers: { needed: [{ group, count: 1 }], approvedBy: [] } });
const bodies = ({ seen }) => seen.map(({ body }) => JSON.parse(body));
let hub, second, admin, owner, reviewer;

beforeAll(async () => {
  hub = await hubInProcess({ clock });
  second = await hubInProcess({ clock, database: hub.database, url: hub.url });
  const team = await foundTeam(hub);
  admin = team.admin;
  owner = await team.add('Owner', 'member');
  reviewer = await team.add('Reviewer', 'reviewer', ['platform', 'security']);
});
afterAll(() => Promise.all([hub.close(), second.close()]));

async function webhook(name, fields = {}, handle = undefined, by = admin) {
  const receiver = await httpServer(handle);
  const url = `${receiver.origin}/secret-path?auth=1`;
  const { secret } = await by.api('addWebhook', { name, url, subjects: ['approval'], ...fields });
  const view = async () => (await by.api('webhooks')).find((each) => each.name === name);
  const { id } = await view();
  if (by === admin) onTestFinished(() => by.api('removeWebhook', { id }));
  const isEmpty = () => expect.poll(async () => (await view()).waiting).toBe(0);
  return { ...receiver, id, secret, view, isEmpty };
}

test('a request that needs reviewers is told once, signed, with a link, and its text stays text', async () => {
  const [all, security] = [await webhook('All'), await webhook('Security', { group: 'security' })];
  const device = await deviceOf(owner, second.address, 'Laptop');
  device.ask({ summary: 'edit a file that only its owner is asked about' });
  const summary = `run echo <!channel> & {{.type}}\n\u202e\0https://elsewhere.example ${'长'.repeat(500)}`;
  const card = await shownTo(reviewer, device.ask({ summary, ...needing('platform') }));
  await device.disconnect();
  await device.connect(hub.address);
  await shownTo(reviewer, device.ask(needing('security')));
  await Promise.all([all.isEmpty(), security.isEmpty()]);

  expect(bodies(security).map(({ data }) => data.title)).toEqual([
    'A request needs 1 reviewer from security',
  ]);
  expect(all.seen).toHaveLength(2);
  const { url, headers, body } = all.seen.find(({ body }) => body.includes('platform'));
  const link = `${hub.url}/#/approvals/${card.id}`;
  const notice = new Webhook(all.secret).verify(body, headers);
  expect(() => new Webhook(security.secret).verify(body, headers)).toThrow('signature');
  expect(url).toBe('/secret-path?auth=1');
  expect(notice).toMatchObject({ type: 'approval.waiting', data: { link }, mrkdwn: false });
  expect(notice.data.summary).toMatch(
    /^agent on Laptop \(Owner\) wants to run echo <!channel> & \{\{\.type\}\} https:\S+ 长+…$/,
  );
  expect(notice.text.split('\n')).toEqual([expect.stringContaining('&lt;!channel&gt; &amp;'), link]);
  expect(headers).toMatchObject({ 'x-template': 'yes', 'x-message': '{{.data.summary}}', 'x-click': link });
  expect(
    JSON.stringify([
      await admin.api('webhooks'),
      await query(hub.database, 'select encode(record, $1) from trail_records', ['escape']),
    ]),
  ).not.toMatch(/secret-path|whsec_/);
});

test('a notice that is refused is tried again under the same id, until its request has expired', async () => {
  let status = 500;
  const flaky = await webhook('Flaky', {}, (_, response) => response.writeHead(status).end());
  const hung = await webhook('Hung', {}, () => {});
  const device = await deviceOf(owner, hub.address);
  const retryIsSet = (tries) =>
    expect
      .poll(() => query(hub.database, 'select tries from outbox where webhook = $1', [flaky.id]))
      .toEqual([{ tries }]);
  device.ask(needing('platform'));
  await retryIsSet(1);
  await expect.poll(() => hung.seen.length).toBe(1);
  expect((await admin.api('hubStatus')).alerts).toMatchObject([
    { message: expect.stringMatching(/Flaky.*status 500/) },
  ]);
  status = 204;
  await expect.poll(() => clock.advance(SECOND) ?? flaky.seen.length).toBe(2);
  await flaky.isEmpty();
  expect(flaky.seen[1].headers['webhook-id']).toBe(flaky.seen[0].headers['webhook-id']);
  expect((await admin.api('hubStatus')).alerts).toEqual([]);

  status = 302;
  device.ask({ ...needing('platform'), expiresAt: Date.now() + 4 * SECOND });
  await retryIsSet(1);
  await expect.poll(async () => clock.advance(SECOND) ?? (await flaky.view()).waiting).toBe(0);
  expect(flaky.seen).toHaveLength(3);
});

test('a device that leaves, and one that rewrites its past, are told to those who asked, on the embedded database too', async () => {
  const embedded = await hubInProcess({ embedded: true });
  onTestFinished(() => embedded.close());
  const { admin } = await foundTeam(embedded);
  const devices = await webhook('Devices', { subjects: ['device'] }, undefined, admin);
  const trails = await webhook('Trails', { subjects: ['trail'] }, undefined, admin);
  (await deviceOf(admin, embedded.address, 'Old laptop')).wire.send({ type: 'leave' });
  const sender = new Sender(admin.id);
  sender.act();
  await sender.sendTo(embedded);
  sender.rows = [];
  await sender.greet(embedded);
  await expect
    .poll(() => bodies(devices))
    .toMatchObject([{ type: 'device.left', text: expect.stringContaining('Old laptop (Admin)') }]);
  await expect.poll(() => bodies(trails)).toMatchObject([{ type: 'trail.alert' }]);
});

test.each([
  ['hooks.example/path', 'not a full URL'],
  ['http://hooks.example/path', 'must use HTTPS'],
  ['file:///hook', 'must use HTTPS'],
  ['https://name:password@hooks.example', 'name and password'],
])('the address %s is refused, and nothing is stored', async (url, cause) => {
  await expect(admin.api('addWebhook', { name: 'Bad', url, subjects: ['trail'] })).rejects.toThrow(cause);
  expect(await admin.api('webhooks')).toEqual([]);
});

test('an admin adds, tries and removes a webhook on a phone', async () => {
  let status = 404;
  const receiver = await httpServer((_, response) => response.writeHead(status).end());
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await openPage(browser, `${hub.url}/#/notices`, admin, { width: 390, height: 800 });
  const press = (name) => page.getByRole('button', { name, exact: true }).last().click();
  await press('Add a webhook');
  await page.getByLabel('Name').fill('平台 <b>');
  await page.getByLabel('Address').fill(receiver.origin);
  await page.getByRole('button', { name: 'Add', exact: true }).dblclick();
  await page.getByText(/^whsec_/).waitFor();
  await press('Done');
  await press('Send a test');
  await page.getByText('The test was not delivered. It answered with the status 404.').waitFor();
  status = 200;
  await press('Send a test');
  await page.getByText('平台 <b> took the test.').waitFor();
  await press('Remove');
  await press('Remove');
  await page.getByText('No webhooks yet').waitFor();
});
