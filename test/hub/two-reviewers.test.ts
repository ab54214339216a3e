import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEVICE_ROUTES } from '../../shared/team/wire.ts';
import { expectAccessible } from '../ui/accessible.ts';
import { addAuthenticator, launchChromium, openPage } from './support/browser.ts';
import { joinedDevice } from './support/device.ts';
import { ballotOn, deviceOf, shownTo, vote } from './support/devices.ts';
import { foundTeam, hubAsChild, query } from './support/hub.ts';

const PHONE = { width: 390, height: 700 };
const RULE = { effect: 'ask', action: 'tool/exec/shell', reviewers: { group: 'platform', count: 2 } };

// The hub's address is a proxy that sends devices' links to one process, and people to the other.
const processes = [];
const proxy = createServer((client) => {
  client.on('error', () => {});
  client.once('data', (start) => {
    const { port } = processes[Number(start.includes(`GET ${DEVICE_ROUTES.link} `))];
    const server = connect(port, '127.0.0.1').on('error', () => client.destroy());
    server.write(start);
    client
      .pipe(server)
      .pipe(client)
      .on('close', () => server.destroy());
  });
});

let url, database, browser, add, admin, owner, one, two;
beforeAll(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  url = `http://localhost:${proxy.address().port}`;
  processes.push(await hubAsChild({ url }));
  ({ database } = processes[0]);
  [processes[1], browser] = await Promise.all([hubAsChild({ url, database }), launchChromium()]);
  ({ admin, add } = await foundTeam(processes[0]));
  owner = await add('Owner', 'reviewer', ['platform']);
  one = await add('One', 'reviewer', ['platform']);
  two = await add('Two', 'reviewer', ['platform']);
  await admin.append({ kind: 'policy', text: JSON.stringify({ rules: [RULE] }) });
});
afterAll(async () => {
  await browser.close();
  await Promise.all(processes.map((each) => each.close()));
  proxy.close();
});

const button = (page, name) => page.getByRole('button', { name, exact: true });
const says = (page, text) => expect.poll(() => page.locator('main').innerText()).toContain(text);
const pageOf = (person, { id }, viewport?) => openPage(browser, `${url}/#/approvals/${id}`, person, viewport);

async function realDevice(invitation) {
  const device = await joinedDevice(invitation ?? (await owner.api('inviteDevice')).link);
  const log = join(device.workspace, 'runs');
  /** Has its agent ask to run a command that leaves a line. Gives the card as the hub shows it. */
  async function ask(word) {
    const pending = await device.agent.call('run_shell', { command: `echo ${word} >> runs` });
    expect(pending).toMatchObject({ status: 'pending_approval' });
    return { ...(await shownTo(one, { id: pending.approval_id })), pending };
  }
  const approvers = async ({ remote }) =>
    (await device.person.api('approvals'))
      .find(({ id }) => id === remote.approval)
      .reviewers.approvedBy.map(({ name }) => name);
  return { ...device, ask, approvers, runs: () => (existsSync(log) ? readFileSync(log, 'utf8') : '') };
}

test("G10: an agent's command waits for two named reviewers, and runs once", async () => {
  const ownersPage = await openPage(browser, `${url}/#/devices`, owner);
  await button(ownersPage, 'Add a device').click();
  const [, invitation] = /^reins join "(.+)"$/.exec(
    await ownersPage.locator('dialog code').first().innerText(),
  );
  await ownersPage.goto(invitation);
  await says(ownersPage, 'This invitation is for a device');
  const device = await realDevice(invitation);
  await ownersPage.getByRole('link', { name: 'Go to the hub' }).click();
  await says(ownersPage, 'In reach');
  await says(ownersPage, 'Policy 1');

  const card = await device.ask('deploy');
  await ownersPage.goto(`${url}/#/approvals`);
  await says(ownersPage, 'It needs 2 reviewers from platform');
  await button(ownersPage, 'Deny').click({ trial: true });
  expect(await button(ownersPage, 'Approve').count()).toBe(0);
  await expect(vote(owner, card)).rejects.toThrow('others must approve');

  const phone = await pageOf(one, card, PHONE);
  const otherTab = await phone.context().newPage();
  const { setVerified } = await addAuthenticator(otherTab, one.key);
  await setVerified(false);
  await otherTab.goto(phone.url());
  await button(otherTab, 'Approve').click();
  await says(otherTab, 'No passkey was used');
  expect(await query(database, 'select 1 from ballots')).toEqual([]);

  await phone.bringToFront();
  await says(phone, 'echo deploy >> runs');
  await says(phone, ', of Owner');
  await phone.getByLabel('Comment').fill('可以');
  await button(phone, 'Approve').dblclick();
  for (const page of [phone, otherTab]) {
    await says(page, 'Your approval is counted');
    await says(page, 'Approved so far by One. 1 more is needed.');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
  }
  expect((await vote(one, card)).decided).toBe(false);
  expect([await device.approvers(card), device.runs()]).toEqual([['One'], '']);
  await expectAccessible(phone);

  const desk = await pageOf(two, card);
  await button(desk, 'Approve').click();
  expect(await device.agent.outcome(card.pending)).toMatchObject({ status: 'ok', comment: 'One: 可以' });
  expect(device.runs()).toBe('deploy\n');
  await says(desk, 'It is done.');
  for (const page of [phone, otherTab, ownersPage]) await says(page, 'Decided by One, Two.');

  const unwanted = await device.ask('unwanted');
  await button(desk, 'Deny').click();
  expect(await device.agent.outcome(unwanted.pending)).toMatchObject({ code: 'REVIEWER_DENIED' });
  await says(desk, 'Nothing ran.');
  await desk.getByRole('status', { name: 'Your last decision' }).getByRole('link').click();
  await says(desk, 'REVIEWER_DENIED');
  await ownersPage.goto(`${url}/#/devices`);
  await ownersPage.getByText('In reach').click();
  await button(ownersPage, 'See its traces').click();
  await says(ownersPage, 'echo deploy');
  await Promise.all([ownersPage, phone, desk].map((page) => page.context().close()));
}, 120_000);

test('G10: whoever holds the database cannot supply the second approval', async () => {
  const device = await realDevice();
  const former = await add('Former', 'reviewer', ['platform']);
  const done = await device.ask('same');
  const used = await ballotOn(two, done);
  await two.api('decide', used.input);
  await vote(one, done);
  await device.agent.outcome(done.pending);

  const card = await device.ask('same');
  const other = await device.ask('other');
  await vote(one, card);
  const signedBy = async (person, shown = card) => (await ballotOn(person, shown)).ballot;
  const formers = await signedBy(former);
  await admin.append({ kind: 'removed', person: former.id });

  /** Writes a ballot into the database, has it sent, and gives what the device said of it. */
  async function plant(ballot, { id } = card) {
    const message = JSON.stringify({ type: 'ballot', ballot, comment: '' });
    await query(
      database,
      `with planted as (
        insert into ballots values ($1, $2, $3, 'approved', $4, 0, 'held')
        on conflict (card, person) do update set message = $4, state = 'held')
      select pg_notify('reins_hub', $5)`,
      [id, ballot.person, device.id, message, JSON.stringify(['device', device.id])],
    );
    let rows;
    const answered = `select * from ballots where message = $1 and state <> 'held'`;
    await expect.poll(async () => (rows = await query(database, answered, [message]))).toHaveLength(1);
    return JSON.parse(rows[0].refusal);
  }
  const moved = (ballot) => ({ ...ballot, approval: card.remote.approval });
  expect(await plant(used.ballot, done)).toBeNull();
  for (const [ballot, refusal] of [
    [moved(used.ballot), 'Nobody on the roster'],
    [moved(await signedBy(two, other)), 'Nobody on the roster'],
    [formers, 'Nobody on the roster'],
    [await signedBy({ ...two, key: owner.key }), 'Nobody on the roster'],
    [await signedBy(owner), 'owner does not count'],
    [await signedBy(one), 'counts once'],
  ])
    expect(await plant(ballot)).toContain(refusal);
  await query(database, `update ballots set state = 'counted' where card = $1`, [card.id]);

  await query(
    database,
    `update cards set card = replace(card, 'same', 'tame'), preview = replace(preview, 'same', 'tame') where id = $1`,
    [card.id],
  );
  const page = await pageOf(two, card, PHONE);
  await says(page, 'echo tame >> runs');
  await button(page, 'Approve').click();
  await says(page, 'The device refused your approval. It was signed for another card');

  // Putting the true text back just before the click does not get a signature for it either.
  await device.person.api('reconnectToHub');
  await says(page, 'echo same >> runs');
  await button(page, 'Approve').click();
  await says(page, 'changed while it was on screen');
  expect([await device.approvers(card), device.runs()]).toEqual([['One'], 'same\n']);

  await page.reload();
  await button(page, 'Approve').click();
  await device.agent.outcome(card.pending);
  expect(device.runs()).toBe('same\nsame\n');
  await page.context().close();
});

test('an owner decides an ordinary card while its device is away, and then removes the device', async () => {
  const member = await add('Member', 'member');
  const device = await deviceOf(member, url, '笔记本');
  const card = await shownTo(member, device.ask());
  const page = await pageOf(member, card, PHONE);
  await device.disconnect();
  await says(page, 'The device is out of reach.');
  await button(page, 'Approve').click();
  await says(page, 'Your approval is not counted yet.');
  await device.connect();
  await device.answer('It is paused.');
  await says(page, 'The device refused your approval. It is paused.');

  await page.goto(`${url}/#/devices/${device.id}`);
  await page.getByText('笔记本').click();
  await expectAccessible(page);
  await button(page, 'Remove').click();
  await button(page.getByRole('dialog'), 'Remove').click();
  expect(await device.wire.next('refused')).toMatchObject({ final: true });
  await says(page, 'Removed');
  await page.context().close();
});
