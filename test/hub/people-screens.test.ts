import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectAccessible } from '../ui/accessible.ts';
import { button } from '../ui/launch.ts';
import { addAuthenticator, launchChromium, openPage } from './support/browser.ts';
import { hubInProcess } from './support/hub.ts';
import { startProvider } from './support/provider.ts';

const PHONE = { width: 390, height: 760 };
const NAME = '新同事 <b>';
let provider, hub, browser, admin, phone;

beforeAll(async () => {
  provider = await startProvider();
  [hub, browser] = await Promise.all([hubInProcess({ env: provider.env }), launchChromium()]);
  provider.serve(hub.url);
});
afterAll(() => Promise.all([browser.close(), hub.close(), provider.close()]));

const heading = (page, name: string) => page.getByRole('heading', { name, exact: true }).waitFor();
const textOf = (page, name: string) => page.getByRole('group', { name, exact: true }).innerText();
const closeDialog = (page) => page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();
const listed = (name: string) => hub.teamLog.team.people.find((person) => person.name === name);

/** The admin compares the code on the person's page, and signs. */
async function admit(page) {
  await button(admin, 'Review').click();
  expect(await textOf(admin, 'Check code')).toBe(await textOf(page, 'Check code'));
  await button(admin, 'Sign and admit').click();
  await admin.getByRole('dialog').waitFor({ state: 'detached' });
}

test('the setup link founds the team with a new passkey, and then no longer works', async () => {
  admin = await openPage(browser, hub.url);
  await heading(admin, 'This hub has no team yet');
  await admin.goto(hub.setupUrl);
  await admin.getByLabel('Team name').fill('Example');
  await admin.getByLabel('Your name').fill('Founder');
  await button(admin, 'Found the team').click();
  await heading(admin, '1 person');
  expect(listed('Founder')).toMatchObject({ role: 'admin', passkeys: [{ label: 'Chrome on Linux' }] });
  await admin.goto(hub.setupUrl);
  await admin.getByText('has its team already').waitFor();
  await admin.goto(`${hub.url}/#/people`);
});

test('an invited person makes a passkey on a phone, and is admitted by its check code', async () => {
  await button(admin, 'Invite a person').click();
  await admin.getByLabel('Name').fill(NAME);
  await admin.getByLabel('Role').selectOption('reviewer');
  await admin.getByLabel('Groups').fill('Platform, 安全');
  await button(admin, 'Make the link').click();
  const link = await textOf(admin, 'Invitation link');
  await closeDialog(admin);

  phone = await openPage(browser, link, {}, PHONE);
  await heading(phone, 'Join Example');
  await button(phone, 'Create a passkey').click();
  await heading(phone, 'Tell an admin this code');
  await admit(phone);
  await phone.reload();
  await button(phone, 'Sign in with a passkey').click();
  await phone.getByRole('navigation').waitFor();
  expect(listed(NAME)).toMatchObject({ role: 'reviewer', groups: ['platform', '安全'] });
  expect(await phone.getByRole('navigation').innerText()).not.toContain('People');
});

test('tabs share a sign-in and its end, and signing in goes on to the linked place', async () => {
  const tab = await phone.context().newPage();
  await tab.goto(`${hub.url}/#/account`);
  await tab.getByText('This browser').waitFor();
  await button(tab, 'Sign out').click();
  await heading(phone, 'Sign in');
  await tab.close();
  await phone.goto(`${hub.url}/#/account`);
  await button(phone, 'Sign in with a passkey').click();
  await heading(phone, 'Account');
});

test('a person adds a passkey from another machine, and an admin removes the lost one', async () => {
  await button(phone, 'Add one on another device').click();
  const laptop = await openPage(browser, await textOf(phone, 'Invitation link'));
  await laptop.getByLabel('Name of the passkey').fill('Laptop');
  await button(laptop, 'Create a passkey').click();
  await admit(laptop);
  await button(laptop, 'Sign in with a passkey').click();
  await laptop.getByRole('navigation').waitFor();

  await admin.getByRole('link', { name: NAME }).click();
  await admin.getByRole('listitem').filter({ hasText: 'Chrome on Linux' }).getByRole('button').click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await heading(phone, 'Sign in');
  await admin.getByLabel('Role').selectOption('auditor');
  await button(admin, 'Sign and save').click();
  await laptop.getByRole('navigation').getByRole('button', { name: 'People' }).click();
  await button(laptop, 'History').click();
  await laptop.getByText(`changed ${NAME}: now auditor, was reviewer; left platform; left 安全`).waitFor();
  await expectAccessible(admin);

  await button(admin, 'Remove from the team').click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Remove from the team' }).click();
  await heading(laptop, 'Sign in');
  await expectAccessible(laptop);
});

test('a person joins through the provider, comes back to the linked place, and asks for a passkey', async () => {
  provider.next = 'newcomer';
  const page = await openPage(browser, `${hub.url}/#/account`, {}, PHONE);
  const leave = () => page.getByRole('button', { name: 'Sign in through' }).click();
  await leave();
  await heading(page, 'An admin has yet to admit you');
  await admin.setViewportSize(PHONE);
  await button(admin, 'Review').click();
  await admin.getByRole('dialog').getByText('newcomer@example.test').waitFor();
  await button(admin, 'Sign and admit').click();
  await heading(admin, '2 people');

  await button(page, 'Back to sign-in').click();
  await leave();
  await heading(page, 'Account');
  expect(page.url()).toBe(`${hub.url}/#/account`);
  await button(page, 'Add a passkey here').click();
  await button(page, 'Create a passkey').click();
  await admit(page);
  await closeDialog(page);
  await page.getByText('You have no passkey').waitFor({ state: 'detached' });
  await expectAccessible(page);
});

test("a link from the hub's own process signs a browser in, and nothing is signed without verifying the user", async () => {
  const page = await (await browser.newContext()).newPage();
  const { setVerified } = await addAuthenticator(page);
  await page.goto(hub.people.signInLink(listed('Founder').id, { screen: 'account' }));
  await setVerified(false);
  await button(page, 'Add a passkey here').click();
  await button(page, 'Create a passkey').click();
  await page.getByText('No passkey was used').waitFor();
});
