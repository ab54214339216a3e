import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';
import { CART } from './shop.ts';

const allow = (page: Page) => page.getByLabel('Allow', { exact: true });

async function openUndo(page: Page, summary: RegExp) {
  await openScreen(page, 'Traces');
  await page.getByRole('row', { name: summary }).first().click();
  await button(page, 'Undo…').click();
}

describe.runIf(canRunBrowser('host work in the interface'))('host work in the interface', () => {
  const reins = useReins((home) => launchBrowser(home, { flags: ['--dangerously-allow-bypass'] }));

  test('an edited pattern is remembered, and a refused one leaves the card as it was', async () => {
    const { page, agent } = await reins.withAgent();
    const write = (path: string) => agent.call('write_file', { path, content: '你好\n' });
    const first = write('文档/a.md');
    expect(await allow(page).inputValue()).toBe('once');
    await allow(page).selectOption('For this session');
    const pattern = page.getByLabel('Pattern for the path');
    await pattern.fill('elsewhere/**');
    await button(page, 'Approve').click();
    await page.getByRole('article').getByRole('alert').waitFor();
    expect(await pattern.inputValue()).toBe('elsewhere/**');
    await expectAccessible(page);

    await pattern.fill(' ');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
    await pattern.fill('文档/**');
    await page.getByText('Covers writing any file under “文档/”, at any depth.').waitFor();
    await button(page, 'Approve').click();
    expect(await first).toMatchObject({ status: 'ok' });
    expect(await write('文档/deep/b.md')).toMatchObject({ status: 'ok' });

    const outside = write('c.md');
    await page.getByRole('heading', { name: /c\.md/ }).waitFor();
    expect(await allow(page).inputValue()).toBe('once');
    await allow(page).selectOption('For 1 hour');
    await button(page, 'Deny').click();
    expect(await outside).toMatchObject({ status: 'denied' });
    expect(await callConsole(page, 'grants', {})).toMatchObject([{ where: { path: '文档/**' } }]);
  });

  test('a card that no grant would help offers nothing to remember', async () => {
    const { page, agent } = await reins.withAgent();
    void agent.call('run_shell', { command: '$(echo touch) a' });
    await button(page, 'Approve').click({ trial: true });
    expect(await allow(page).count()).toBe(0);
  });

  test('a file tool’s change is previewed and undone', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const result = agent.call('write_file', { path: 'src/cart.ts', content: `${CART}// 多余\n` });
    await button(page, 'Approve').click();
    await result;
    await openUndo(page, /cart\.ts/);
    expect(await page.getByRole('dialog').locator('.diff-row.removed').innerText()).toContain('// 多余');
    await expectAccessible(page);
    await button(page, 'Undo 1 file').click();
    await button(page, 'Done').click();
    expect(shop.readCart()).toBe(CART);
  });

  test('a command’s files are undone by choice, and not over a later save unasked', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const result = agent.call('run_shell', { command: 'echo x | tee src/cart.ts 笔记.txt saved.txt' });
    await button(page, 'Approve').click();
    expect(await result).toMatchObject({ status: 'ok' });
    writeFileSync(join(shop.root, 'saved.txt'), 'mine');
    await openUndo(page, /tee/);
    await page.getByText('saved.txt has changed since').waitFor();
    expect(await button(page, 'Undo 2 files').isDisabled()).toBe(true);
    await page.getByRole('radio', { name: 'Keep it as it is' }).check();
    await page.getByRole('checkbox', { name: '笔记.txt is removed' }).uncheck();
    await expectAccessible(page);
    await button(page, 'Undo 1 file').click();
    await button(page, 'Done').click();
    expect(shop.readCart()).toBe(CART);
    expect(existsSync(join(shop.root, '笔记.txt'))).toBe(true);
    expect(readFileSync(join(shop.root, 'saved.txt'), 'utf8')).toBe('mine');
    expect(await page.getByRole('article').getByText('changed while this ran').count()).toBe(3);
    await page.getByText('Undone: 1 file.').waitFor();
  });

  test('a background command is listed in Sessions until it is stopped', async () => {
    const { page, agent } = await reins.withAgent();
    const started = agent.call('run_shell', { command: 'echo 服务; sleep 300', background: true });
    await button(page, 'Approve').click();
    expect(await started).toMatchObject({ handle: expect.any(String) });
    await openScreen(page, 'Sessions');
    const row = page.getByRole('listitem').filter({ hasText: 'echo 服务; sleep 300' });
    await row.waitFor();
    await expectAccessible(page);
    await button(page, 'Stop').click();
    await row.waitFor({ state: 'detached' });
    expect(await callConsole(page, 'backgroundCommands', {})).toEqual([]);

    await openScreen(page, 'Traces');
    await page
      .getByRole('row', { name: /sleep 300/ })
      .last()
      .click();
    await page.getByText('The effect is unknown.').waitFor();
  });

  test('bypass is warned of on every screen until it ends, and read-only outranks it', async () => {
    const { page, agent } = await reins.withAgent();
    const write = (path: string) => agent.call('write_file', { path, content: 'a' });
    const warning = page.getByRole('alert').filter({ hasText: 'Permissions are bypassed for coder' });
    await openScreen(page, 'Sessions');
    await page.getByLabel('Mode of session').selectOption('bypassPermissions');
    await warning.waitFor();
    expect(await write('a.txt')).toMatchObject({ status: 'ok' });
    await page.getByRole('switch', { name: 'Read-only' }).click();
    await page.getByText('It can only read').waitFor();
    expect(await write('b.txt')).toMatchObject({ status: 'denied' });
    await expectAccessible(page);

    await openScreen(page, 'Settings');
    const { problem } = await callConsole(page, 'sandbox', {});
    await page.getByText(problem ?? 'The sandbox works.').waitFor();
    await expectAccessible(page);
    await button(page, 'Switch to manual').click();
    await warning.waitFor({ state: 'detached' });
    expect(await callConsole(page, 'agents', {})).toMatchObject([{ sessions: [{ mode: 'manual' }] }]);
  });
});
