import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { httpServer } from '../support/http-server.ts';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

const SECRET = 'a-secret-for-the-test';
const row = (page: Page, name: string) => page.getByRole('group', { name, exact: true });

async function openConnections(page: Page) {
  await openScreen(page, 'Settings');
  await button(page, 'Connections').click();
}

async function save(page: Page, fields: Record<string, string>) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields))
    await dialog.getByLabel(label, { exact: true }).fill(value);
  await dialog.getByRole('button', { name: 'Save' }).click();
}

async function remove(page: Page, name: string) {
  await row(page, name).getByRole('button', { name: 'Remove' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await row(page, name).waitFor({ state: 'detached' });
}

describe.runIf(canRunBrowser('connections in Settings'))('connections in Settings', () => {
  const reins = useReins(launchBrowser);

  test('G7: a credential is added, replaced, sent and removed, and its secret is never shown', async () => {
    const { page, agent } = await reins.withAgent();
    const { origin, seen } = await httpServer();
    await openConnections(page);
    await button(page, 'Add credential').click();
    await save(page, { Name: 'my shop', Origin: origin, Secret: 'short' });
    const alert = page.getByRole('dialog').getByRole('alert');
    expect(await alert.innerText()).toMatch(/^The name must be up to 50 letters/);
    await save(page, { Name: 'shop' });
    await alert.filter({ hasNotText: 'name:' }).waitFor();
    await expectAccessible(page);
    await save(page, { Secret: SECRET });
    await page.getByText('REINS_SECRET_HTTP_SHOP').waitFor();
    await button(page, 'Replace').click();
    expect(await page.getByLabel('Secret', { exact: true }).inputValue()).toBe('');
    await save(page, { Header: 'X-Key', Scheme: '' });
    await page.getByText('X-Key:').waitFor();
    expect(await page.content()).not.toContain(SECRET);

    const request = agent.call('http_request', { url: origin });
    await openScreen(page, 'Approvals');
    await button(page, 'Approve').click();
    await request;
    expect(seen).toMatchObject([{ headers: { 'x-key': SECRET } }]);
    await openConnections(page);
    await remove(page, 'shop');
  });

  test('a fallback and a database are added and removed, and a replaced database keeps its workspace', async () => {
    const { page, shop } = await reins.withAgent();
    const [main, backup] = [await httpServer(), await httpServer()];
    const [first, second] = [join(shop.root, 'first.db'), join(shop.root, '订单.db')];
    for (const file of [first, second]) writeFileSync(file, '');
    await openConnections(page);
    await button(page, 'Add fallback').click();
    await save(page, { Origin: main.origin, 'Falls back to': backup.origin });
    await button(page, 'Add database').click();
    await page.getByLabel('For agents of').selectOption(shop.root);
    await save(page, { Name: 'orders', Location: first });
    await row(page, 'orders').getByRole('button', { name: 'Replace' }).click();
    await save(page, { Location: second });
    await page.getByText(second).waitFor();
    await expectAccessible(page);
    expect(await callConsole(page, 'origins', {})).toMatchObject({
      fallbacks: [{ origin: main.origin, fallback: backup.origin }],
    });
    expect(await callConsole(page, 'databases', {})).toMatchObject([
      { name: 'orders', location: second, workspace: shop.root },
    ]);
    await remove(page, 'orders');
    await remove(page, main.origin);
  });

  test('an agent’s long message names it, offers no decision and leaves Approve and Deny clear', async () => {
    const { page, agent } = await reins.withAgent();
    const uri = `ponytail://notification/show?title=Approval needed&body=${'请批准'.repeat(60)}`;
    const shown = agent.call('ponytail_invoke', { uri });
    await button(page, 'Approve').click();
    expect(await shown).toMatchObject({ status: 'ok' });
    await button(page, 'Approve').waitFor({ state: 'detached' });
    agent.call('write_file', { path: 'a.txt', content: 'a' });
    await button(page, 'Approve').waitFor();
    const message = page.getByLabel('Message from an agent');
    expect(await message.innerText()).toMatch(/^The agent coder says:/);
    expect(await message.getByRole('button').count()).toBe(1);
    for (const width of [400, 740, 1180]) {
      await page.setViewportSize({ width, height: 480 });
      const box = await message.boundingBox();
      for (const name of ['Approve', 'Deny']) {
        const { x, y } = await button(page, name).boundingBox();
        expect(box.x + box.width <= x || box.y + box.height <= y, `${name} at ${width}`).toBe(true);
      }
    }
    await expectAccessible(page);
    await button(page, 'Dismiss').click();
    await message.waitFor({ state: 'detached' });
  });
});
