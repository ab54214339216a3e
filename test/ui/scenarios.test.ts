import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Fixture, useReins } from './fixture.ts';
import {
  button,
  callConsole,
  launchBrowser,
  launchDesktop,
  openScreen,
  canRunBrowser,
  canRunDesktop,
} from './launch.ts';
import { CART, connectAgent } from './shop.ts';

/** It leaves its own anchor in place, so a second run would show in the file. */
const PATCH = {
  path: 'src/cart.ts',
  old_text: '  return subtotal',
  new_text: '  audit(cart);\n  return subtotal',
};
const PATCHED = CART.replace(PATCH.old_text, PATCH.new_text);

describe.runIf(canRunBrowser('the interface in Chromium'))('the interface in Chromium', () => {
  const reins = useReins(launchBrowser);
  inEitherHost(reins, 'browser');

  test('a denial reaches the agent with its comment', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const result = agent.call('patch_file', PATCH);
    await page.getByLabel('Comment').fill('Not in the cart. 请改别处');
    await button(page, 'Deny').click();
    expect(await result).toMatchObject({
      status: 'denied',
      message: expect.stringContaining('Not in the cart. 请改别处'),
    });
    expect(shop.readCart()).toBe(CART);
  });

  test('G2: a card says when the file was saved meanwhile, and the save is kept', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const result = agent.call('patch_file', PATCH);
    await page.locator('.diff').waitFor();
    writeFileSync(shop.cart, `${CART}// mine\n`);
    await page.getByText('Out of date.').waitFor();
    await button(page, 'Approve').click();
    expect(await result).toMatchObject({ code: 'APPROVAL_STALE' });
    expect(shop.readCart()).toBe(`${CART}// mine\n`);
  });

  test('markup stays text, and invisible characters are named', async () => {
    const { page, agent } = await reins.withAgent();
    agent.call('run_shell', { command: 'touch "<img src=x><b>bold</b>" a\u202eb\u200bc\x1b' });
    expect(await page.locator('.code').first().innerText()).toBe(
      'touch "<img src=x><b>bold</b>" aU+202EbU+200BcESC',
    );
    expect(await page.locator('main img, main b').count()).toBe(0);
    expect(await page.locator('main').innerText()).not.toMatch(/[\u202e\u200b]/);
  });
});

describe.runIf(canRunDesktop('the interface in Electron'))('the interface in Electron', () =>
  inEitherHost(useReins(launchDesktop), 'desktop'),
);

/** What depends on the host: its transport, its input events, its paths and its start-up. */
function inEitherHost(reins: Fixture, channel: string) {
  test('G2 G3: a patch is shown as a diff, waits for Approve, and runs once on a double click', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const result = agent.call('patch_file', PATCH);
    expect(await page.locator('.diff-row.added').innerText()).toMatch(/^8\s+\+\s+audit\(cart\);$/);
    expect(await page.title()).toBe('(1) Reins');
    agent.call('write_file', { path: 'next.txt', content: 'next' });
    await page.getByRole('option', { name: /next\.txt/ }).waitFor();
    expect(shop.git('status', '--porcelain')).toBe('');

    await button(page, 'Approve').dblclick({ delay: 60 });
    expect(await result).toMatchObject({ status: 'ok' });
    expect(shop.readCart()).toBe(PATCHED);
    await page.getByRole('heading', { name: /next\.txt/ }).waitFor();
    expect(await callConsole(page, 'approvals', {})).toHaveLength(1);
    expect(shop.git('status', '--porcelain')).toBe(' M src/cart.ts\n');
  });

  test('G4: typing and Enter approve nothing, and only the chords decide', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const first = agent.call('patch_file', PATCH);
    const type = () => page.keyboard.type('yes a y\n\n');
    while (!(await page.locator('.decision-bar .primary:enabled').count())) await type();
    await type();
    expect(await page.evaluate(() => document.activeElement?.closest('main'))).toBeNull();
    await button(page, 'Approve').press('Enter');
    await page.getByLabel('Comment').fill('no');
    await page.keyboard.press('Control+Enter');
    await page.keyboard.press('Control+.');
    expect(await first).toMatchObject({ code: 'REVIEWER_DENIED' });
    expect(shop.readCart()).toBe(CART);

    agent.call('write_file', { path: 'a.txt', content: 'a' });
    await page.getByRole('heading', { name: /a\.txt/ }).waitFor();
    const second = agent.call('write_file', { path: 'b.txt', content: 'b' });
    await page.getByRole('option', { name: /b\.txt/ }).waitFor();
    await page.keyboard.press('j');
    await page.getByRole('heading', { name: /b\.txt/ }).waitFor();
    await button(page, 'Approve').click({ trial: true });
    await page.keyboard.press('Control+Enter');
    expect(await second).toMatchObject({ status: 'ok' });
    expect(existsSync(join(shop.root, 'a.txt'))).toBe(false);
  });

  test('Pause suspends a command, which goes on after Resume', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const command = agent.call('run_shell', { command: 'touch began; until [ -e go ]; do sleep 0.02; done' });
    await button(page, 'Approve').click();
    await expect.poll(() => existsSync(join(shop.root, 'began'))).toBe(true);
    await button(page, 'Pause all agents').dblclick({ delay: 100 });
    await page.getByText('Suspended').waitFor();
    writeFileSync(join(shop.root, 'go'), '');
    await button(page, 'Resume all agents').click();
    expect(await command).toMatchObject({ status: 'ok' });
  });

  test('G8: megabytes are folded with their length stated, and the end can be reached', async () => {
    const { page, agent } = await reins.withAgent();
    agent.call('write_file', {
      path: 'big.txt',
      content: `${'a line of twenty-five ch\n'.repeat(120_000)}the end\n`,
    });
    await page.getByText(/120,00\d lines/).waitFor();
    expect(await page.locator('.diff-row').count()).toBeLessThanOrEqual(500);
    await button(page, 'Last part').click();
    expect(await page.locator('.diff-row').last().innerText()).toMatch(/^120001\s+\+\s+the end$/);
  });

  test('G7: the first run leads from a folder to a connected agent, and shows its token once', async () => {
    const { page } = reins.running();
    await button(page, 'Connect an agent').click();
    await page.getByLabel('Folder').fill(reins.newShop().root);
    await button(page, 'Trust this folder').click();
    const snippet = await page.getByRole('group', { name: 'MCP configuration' }).innerText();
    expect(JSON.parse(snippet).mcpServers.reins.args).toContain('mcp');

    await page.getByLabel('Connection').selectOption('http');
    await page.getByLabel('Agent name').fill('助手');
    await button(page, 'Create token').click();
    const token = (await page.getByRole('group', { name: 'Token' }).innerText()).trim();
    const agent = await connectAgent((await callConsole(page, 'status', {})).mcpUrl, token, 'client');
    await button(page, 'Done').click();
    await openScreen(page, 'Sessions');
    await page.getByLabel('Mode of 助手').selectOption('acceptEdits');
    await page.getByText('Reads and file edits run').waitFor();
    expect(await agent.call('patch_file', PATCH)).toMatchObject({ status: 'ok' });
    expect(await page.content()).not.toContain(token);

    await button(page, 'Revoke').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
    await page.getByText('No agents yet').waitFor();
    await expect(agent.call('list_files', {})).rejects.toThrow();
    await agent.close();
  });

  test('G5: traces survive a restart', async () => {
    const before = await reins.withAgent();
    const result = before.agent.call('write_file', { path: 'kept.txt', content: 'still here\n' });
    await button(before.page, 'Approve').click();
    const { trace_id } = await result;

    const { page } = await reins.restart();
    await openScreen(page, 'Traces');
    await page.getByRole('row', { name: /kept\.txt/ }).click();
    await page.getByText(trace_id).waitFor();
    const detail = await page.getByRole('article').innerText();
    expect(detail).toMatch(new RegExp(`Approved by .+ \\(${channel},`));
    expect(detail).toContain('still here');
  });

  test('the demo brings a newcomer to an approval that runs', async () => {
    const { page } = reins.running();
    await button(page, 'Try the demo').click();
    await button(page, 'Approve').click({ trial: true });
    await page.locator('.diff mark').first().waitFor();
    const [card] = await callConsole(page, 'approvals', {});
    await button(page, 'Approve').click();
    await expect
      .poll(async () => (await callConsole(page, 'trace', { id: card.id }))?.trace)
      .toMatchObject({ decision: { outcome: 'approved' }, status: 'ok' });
  });
}
