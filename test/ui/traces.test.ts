import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

const rows = (page: Page) => page.getByRole('rowgroup').getByRole('row');
const expectRows = (page: Page, ...patterns: RegExp[]) =>
  expect
    .poll(() => rows(page).allTextContents(), { timeout: 10_000 })
    .toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));

describe.runIf(canRunBrowser('the Traces screen'))('the Traces screen', () => {
  const reins = useReins(launchBrowser);

  async function withTraces(...paths: string[]) {
    const running = await reins.withAgent();
    const { page, agent, shop } = running;
    function read(path: string) {
      writeFileSync(join(shop.root, path), 'text');
      return agent.call('read_file', { path });
    }
    for (const path of paths) await read(path);
    await page.reload();
    await openScreen(page, 'Traces');
    await page.getByLabel('Workspace or page').selectOption(shop.root);
    return { ...running, read };
  }

  test('filters and a Chinese search find an action, and who allowed it', async () => {
    const { page, agent } = await withTraces('notes.txt');
    const written = agent.call('write_file', { path: '季度报告.md', content: '收入增长\n' });
    await openScreen(page, 'Approvals');
    await button(page, 'Approve').click();
    await written;
    await openScreen(page, 'Traces');
    await expectRows(page, /季度报告/, /notes/);
    await page.getByLabel('Verdict').selectOption('allow');
    await expectRows(page, /notes/);
    await button(page, 'Clear filters').click();
    await page.getByRole('searchbox').fill('报告');
    await expectRows(page, /季度报告/);
    await page.getByLabel('Time', { exact: true }).selectOption('day');
    await page.getByLabel('Day', { exact: true }).fill('2020-02-04');
    await page.getByText('No trace matches').waitFor();
    await page.getByLabel('Time', { exact: true }).selectOption('hour');
    await page.getByRole('grid').press('ArrowDown');
    await page
      .getByRole('article')
      .getByText(/Approved by/)
      .waitFor();
    expect(await page.getByRole('article').innerText()).toContain('收入增长');
    await expectAccessible(page);

    await button(page, 'Overview').click();
    await page.getByRole('img', { name: /^Activity: 2 traces/ }).waitFor();
    await expectAccessible(page);
    await button(page, 'Events').click();
    await page.getByText(/agent\.admitted .* by /).waitFor();
    await expectAccessible(page);
  });

  test('the table holds still while it is hovered or a trace is open, and pages as it is scrolled', async () => {
    const { page, read } = await withTraces('first.txt');
    await expectRows(page, /first/);
    await rows(page).hover();
    await read('second.txt');
    await button(page, '1 new').waitFor();
    await expectRows(page, /first/);
    await page.mouse.move(0, 0);
    await expectRows(page, /second/, /first/);

    await page.keyboard.press('Tab');
    await page.getByRole('grid').press('j');
    for (let n = 0; n < 120; n++) await read(`more-${n}.txt`);
    await button(page, '100+ new').waitFor();
    await expectRows(page, /second/, /first/);
    await button(page, '100+ new').click();
    await page.keyboard.press('End');
    // The last few may arrive after the click, and are then counted as new.
    await page.getByText(/^1[0-2]\d traces · /).waitFor();
    await page.keyboard.press('End');
    await page.getByRole('heading', { name: /first\.txt/ }).waitFor();
    expect(await rows(page).count()).toBeLessThan(40);
  });

  test('a filtered bundle downloads, opens read-only, and is refused once changed', async () => {
    const { page, agent } = await withTraces('left-out.txt');
    const written = agent.call('write_file', { path: 'wanted.txt', content: 'wanted\n' });
    await openScreen(page, 'Approvals');
    await button(page, 'Approve').click();
    await written;
    await openScreen(page, 'Traces');
    await page.getByRole('searchbox').fill('wanted');
    await expectRows(page, /wanted/);
    await button(page, 'Export…').click();
    await page.getByLabel('Signed bundle').check();
    await button(page, 'Export').click();
    await page.getByRole('link', { name: 'Download' }).waitFor();
    await expectAccessible(page);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'Download' }).click(),
    ]);
    const file = join(tempFolder(), download.suggestedFilename());
    await download.saveAs(file);
    await button(page, 'Close').click();

    const bytes = readFileSync(file);
    writeFileSync(`${file}.cut`, bytes.subarray(0, bytes.length / 2));
    await button(page, 'Open a bundle…').click();
    await page.getByLabel('Path of the bundle').fill(`${file}.cut`);
    await button(page, 'Open').click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await page.getByLabel('Path of the bundle').fill(file);
    await button(page, 'Open').click();
    await page.getByText('It is a selection').waitFor();
    await page.getByText((await callConsole(page, 'chainState', {})).fingerprint).waitFor();
    await expectRows(page, /wanted/);
    await rows(page).click();
    await page.getByRole('heading', { name: 'Effects' }).waitFor();
    expect(await button(page, 'Undo…').count()).toBe(0);
    await expectAccessible(page);
    await button(page, 'Close bundle').click();
    await page.getByRole('row', { name: /left-out/ }).waitFor();

    await page.getByRole('button', { name: /^Chain/ }).click();
    await button(page, 'Verify now').click();
    await page.getByText('The chain was intact').waitFor();
    await expectAccessible(page);
  });

  test('retention is off until its warning is confirmed', async () => {
    const { page } = reins.running();
    const settings = async () => (await callConsole(page, 'status', {})).settings;
    await openScreen(page, 'Settings');
    await button(page, 'Audit').click();
    await page.getByLabel('Days to keep records').fill('30');
    await button(page, 'Set retention').click();
    await expectAccessible(page);
    await button(page, 'Cancel').click();
    expect(await settings()).toMatchObject({ retentionDays: null, retentionMiB: null });
    await button(page, 'Set retention').click();
    await button(page, 'Delete old records').click();
    await page.getByText('On: records older than 30 days are deleted.').waitFor();

    await page.getByLabel('P95 of http').fill('2.5');
    await button(page, 'Set thresholds').click();
    await page.getByText('Thresholds set.').waitFor();
    expect(await settings()).toMatchObject({ retentionDays: 30, slowMs: { http: 2500 } });
  });
});
