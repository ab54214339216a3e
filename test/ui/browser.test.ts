import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, launchBrowser, openScreen, canRunBrowser } from './launch.ts';

describe.runIf(canRunBrowser('the browser console'))('the browser console', () => {
  const reins = useReins(launchBrowser);

  test('no empty screen has a serious axe finding, wide and light or narrow and dark', async () => {
    const { page } = reins.running();
    await expectAccessible(page);
    await button(page, 'Connect an agent').click();
    await expectAccessible(page);
    await button(page, 'Close').click();
    for (const [screen, text] of Object.entries({ Traces: 'No traces yet', Sessions: 'No agents yet' })) {
      await openScreen(page, screen);
      await page.getByText(text).waitFor();
      await expectAccessible(page);
    }
    await openScreen(page, 'Settings');
    await button(page, 'Audit').click();
    await expectAccessible(page);
  });

  test('no screen in use has a serious axe finding', async () => {
    const { page, dataDir, agent } = await reins.withAgent();
    writeFileSync(
      join(dataDir, 'policy.yaml'),
      'rules:\n  - effect: deny\n    action: tool/file/*\n    where: { path: "infra/**" }\n',
    );
    agent.call('patch_file', { path: 'src/cart.ts', old_text: 'item.price', new_text: 'item.价格' });
    await button(page, 'Approve').click({ trial: true });
    await expectAccessible(page);
    const loaded = { Traces: 'Decided by', Sessions: 'End session', Rules: 'line 2', Settings: 'Forget' };
    for (const [screen, text] of Object.entries(loaded)) {
      await openScreen(page, screen);
      await page.getByText(text, { exact: true }).waitFor();
      await expectAccessible(page);
    }
  });

  test('a broken policy file is shown with its line', async () => {
    const { page, dataDir } = reins.running();
    await openScreen(page, 'Rules');
    writeFileSync(join(dataDir, 'policy.yaml'), 'rules:\n  - effect: maybe\n    action: tool/file/*\n');
    expect(await page.getByRole('group', { name: 'Rules' }).getByRole('alert').innerText()).toMatch(
      /^Line 2:/,
    );
    writeFileSync(join(dataDir, 'policy.yaml'), 'rules: []\n');
    await page.getByText('No rules yet').waitFor();
  });

  test('settings are saved, and the tab stays signed in across a reload with no cookie', async () => {
    const { page } = reins.running();
    await openScreen(page, 'Settings');
    await page.getByLabel('Reviewer name').fill('审核员');
    await button(page, 'Save').click();
    await page.getByText('Saved.').waitFor();
    await page.reload();
    expect(await page.getByLabel('Reviewer name').inputValue()).toBe('审核员');
    expect(new URL(page.url()).hash).toBe('#/settings');
    expect(await page.context().cookies()).toEqual([]);
  });

  test('a trace has an address, which survives a reload and a new link, and Back retraces the way', async () => {
    const { page, agent, newLink } = await reins.withAgent();
    await agent.call('read_file', { path: 'src/cart.ts' });
    await openScreen(page, 'Traces');
    await page.getByRole('row').filter({ hasText: 'read src/cart.ts' }).first().click();
    const trace = page.getByRole('article', { name: 'Trace' }).getByText('asked to read src/cart.ts');
    await trace.waitFor();
    const address = page.url();
    await page.reload();
    await trace.waitFor();

    await openScreen(page, 'Rules');
    await page.goBack();
    await trace.waitFor();
    await page.goBack();
    await trace.waitFor({ state: 'detached' });
    await page.goForward();

    await Promise.all([page.waitForEvent('load'), page.goto(await newLink())]);
    await trace.waitFor();
    expect(page.url()).toBe(address);
  });

  test('G1: a link works once, and a new one can be pasted into the same tab', async () => {
    const { page, usedLink, newLink } = reins.running();
    const tab = await page.context().newPage();
    await tab.goto(usedLink);
    await tab.getByText('This link has been used').waitFor();
    expect(await tab.getByRole('navigation').count()).toBe(0);
    await expectAccessible(tab);
    await tab.goto(await newLink());
    await button(tab, 'Try the demo').waitFor();
    await tab.close();
  });

  test('a used link is not blamed when a tab that outlived it is signed out later', async () => {
    const { page, usedLink } = reins.running();
    const tab = await page.context().newPage();
    const statuses = [200];
    await tab.route('**/console/events', (route) =>
      route.fulfill({ status: statuses.shift() ?? 401, body: '' }),
    );
    await tab.goto(usedLink);
    await tab.getByText('This tab is not signed in').waitFor();
    await tab.close();
  });
});
