import type { Page } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import {
  ADMIN_TOKEN,
  backEndSession,
  localSession,
  mockPage,
  ORIGIN,
  TENANTS,
} from '../support/mock-page.ts';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

const inDialog = (page: Page, name: string) =>
  page.getByRole('dialog').getByRole('button', { name, exact: true });

async function openTodo(page: Page) {
  const { baseUrl } = await callConsole(page, 'gateway', {});
  return mockPage(await localSession(baseUrl, '待办 <b>Todo</b>'));
}

describe.runIf(canRunBrowser('pages in the interface'))('pages in the interface', () => {
  const reins = useReins(launchBrowser);

  test('G7: a page is previewed, paired without its destructive offers, narrowed and revoked', async () => {
    const { page, agent } = await reins.withAgent();
    const todo = await openTodo(page);
    await openScreen(page, 'Sessions');
    await button(page, 'Pair a page').click();
    await page.getByLabel('Pairing code').fill('000000000000');
    await button(page, 'Continue').click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await expectAccessible(page);

    const code = await todo.code();
    await page.getByLabel('Pairing code').fill(code);
    // Its own URL, copied from the page, must not cost the person the preview.
    await page.getByLabel('Gateway URL').fill((await callConsole(page, 'gateway', {})).baseUrl);
    await page.keyboard.press('Enter');
    expect(await page.getByRole('group', { name: 'Destination' }).innerText()).toContain(ORIGIN);
    await expectAccessible(page);
    await page.getByLabel('For how long').selectOption('1 hour');
    await page.getByLabel('Let the agent read').uncheck();
    await button(page, 'Pair').click();

    const binding = page.getByRole('group', { name: 'Page 待办 <b>Todo</b>' });
    expect(await binding.innerText()).toMatch(
      /<b>Todo<\/b>.*Connected.*min left.*coder.*Identity unverified.*Hidden/s,
    );
    expect(await binding.getByRole('listitem').allInnerTexts()).toEqual(['add_task', 'count']);
    expect(await page.content()).not.toContain(code);
    await expectAccessible(page);

    await button(page, 'Narrow').click();
    await page.getByRole('checkbox', { name: /count.*read/ }).uncheck();
    await inDialog(page, 'Narrow').click();
    await expect.poll(() => binding.getByRole('listitem').allInnerTexts()).toEqual(['add_task']);
    const add = (title: string) =>
      agent.call('pling_surface_invoke', { capability: 'add_task', input: { title } });
    void add('Waits');
    await expect.poll(() => page.title()).toBe('(1) Reins');

    await binding.getByRole('button', { name: 'Revoke' }).click();
    await inDialog(page, 'Revoke').click();
    await page.getByText('No pages are paired').waitFor();
    expect(await callConsole(page, 'bindings', {})).toEqual([]);
    expect(todo.invoked).toEqual([]);
  });

  test('this Reins is previewed however its address is typed, and unstated effects are marked', async () => {
    const { page } = await reins.withAgent();
    await callConsole(page, 'configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
    onTestFinished(() => callConsole(page, 'configureGateway', { tenants: null }));
    const { baseUrl } = await callConsole(page, 'gateway', {});
    const { port } = new URL(baseUrl);
    const todo = await mockPage(await backEndSession(baseUrl));
    await openScreen(page, 'Sessions');
    await button(page, 'Pair a page').click();
    await page.getByLabel('Pairing code').fill(await todo.code());
    for (const typed of [`localhost:${port}`, `127.0.0.1:${port}/mcp`, `http://LocalHost:${port}/mcp`]) {
      await page.getByLabel('Gateway URL').fill(typed);
      await button(page, 'Continue').click();
      expect(await page.getByRole('group', { name: 'Destination' }).innerText()).toContain(ORIGIN);
      await page.getByRole('checkbox', { name: /add_task.*effect not known yet/ }).waitFor();
      await button(page, 'Back').click();
    }
  });

  test('a request that waits in the page cannot be approved here, only withdrawn', async () => {
    const { page, agent } = await reins.withAgent();
    const todo = await openTodo(page);
    const [coder] = await callConsole(page, 'agents', {});
    await callConsole(page, 'pairPage', { code: await todo.code(), agentId: coder.id });
    void agent.call('pling_surface_invoke', { capability: 'delete', input: { record: 't1' } });
    await page.getByRole('article').getByText('Waiting in the page.').waitFor();
    await button(page, 'Deny').click({ trial: true });
    expect(await button(page, 'Approve').count()).toBe(0);
    await expectAccessible(page);

    const outcomes: string[] = [];
    page.on('request', (request) => {
      if (request.url().endsWith('/decide')) outcomes.push(request.postDataJSON().outcome);
    });
    await page.keyboard.press('Control+Enter');
    await button(page, 'Deny').click();
    await page.getByText('Nothing is waiting').waitFor();
    expect(outcomes).toEqual(['denied']);
    await expect.poll(() => todo.received.map(({ type }) => type)).toContain('cancel');
  });

  test('G7: tenants are loaded from a file, and the admin token works but is never shown', async () => {
    const { page } = reins.running();
    const { baseUrl } = await callConsole(page, 'gateway', {});
    await openScreen(page, 'Settings');
    await button(page, 'Connections').click();
    await button(page, 'Add tenants').click();
    await page.getByLabel('Or paste it').fill('{ "tenants": [{ "id": "demo" }] }');
    await page.getByLabel('Admin token').fill(ADMIN_TOKEN);
    await button(page, 'Save tenants').click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await expectAccessible(page);

    const file = {
      name: 'tenants.json',
      mimeType: 'application/json',
      buffer: Buffer.from(`\ufeff${TENANTS}\r\n`),
    };
    await page.getByLabel('tenants file').setInputFiles(file);
    await expect.poll(() => page.getByLabel('Or paste it').inputValue()).toContain(ORIGIN);
    await button(page, 'Save tenants').click();
    await page.getByRole('listitem').getByText(ORIGIN).waitFor();
    expect(await backEndSession(baseUrl)).toMatchObject({ status: 201 });
    await expectAccessible(page);
    await button(page, 'Replace tenants').click();
    expect(await page.getByLabel('Admin token').inputValue()).toBe('');
    expect(await page.content()).not.toContain(ADMIN_TOKEN);
    await button(page, 'Cancel').click();

    await button(page, 'Remove tenants').click();
    await inDialog(page, 'Remove tenants').click();
    await button(page, 'Add tenants').waitFor();
    expect(await backEndSession(baseUrl)).not.toMatchObject({ status: 201 });
  });

  test('a page is paired through another gateway with a typed scope, and guests are marked and not offered', async () => {
    const { page } = await reins.withAgent();
    const other = await launchBrowser(tempFolder());
    onTestFinished(other.close);
    await callConsole(other.page, 'configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
    const { baseUrl } = await callConsole(other.page, 'gateway', {});
    const todo = await mockPage(await backEndSession(baseUrl));
    await openScreen(page, 'Sessions');
    await button(page, 'Pair a page').click();
    await page.getByLabel('Pairing code').fill(await todo.code());
    await page.getByLabel('Gateway URL').fill(baseUrl);
    await button(page, 'Continue').click();

    await page.getByLabel('Scope').fill('add_task，delete@ ');
    await expectAccessible(page);
    await button(page, 'Pair').click();
    const remote = page.getByRole('group', { name: /^Page / }).filter({ hasText: `Through ${baseUrl}` });
    await remote.waitFor();
    expect(await remote.getByRole('listitem').allInnerTexts()).toEqual(['add_task', 'delete@']);

    await openScreen(other.page, 'Sessions');
    await other.page.getByText('Guest', { exact: true }).waitFor();
    await button(other.page, 'Pair a page').click();
    await other.page.getByText('you have none yet').waitFor();
  });
});
