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
    await page.evaluate(() => sessionStorage.removeItem('reins.trail'));
    await page.reload();
    await openScreen(page, 'Traces');
    if (paths.length > 0) await page.getByLabel('Workspace or page').selectOption(shop.root);
    return { ...running, read };
  }

  async function download(page: Page, format: string): Promise<string> {
    await button(page, 'Export…').click();
    await page.getByLabel(format).check();
    await button(page, 'Export').click();
    const [saved] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'Download' }).click(),
    ]);
    const file = join(tempFolder(), saved.suggestedFilename());
    await saved.saveAs(file);
    await button(page, 'Close').click();
    return file;
  }

  test("G7 erases a trace's content once that is confirmed", async () => {
    const { page } = await withTraces('密码-hunter2.txt');
    await rows(page).first().click();
    await button(page, 'Erase content').click();
    await expectAccessible(page);
    await page.getByRole('dialog').getByRole('button', { name: 'Erase content' }).click();
    await page.getByText('erased this trace’s content').waitFor();
    await expectRows(page, /has been erased/);
    expect(await page.locator('main').textContent()).not.toContain('hunter2');
  });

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
      .getByText(/Approved by .* on .*\d\d:\d\d:\d\d/)
      .waitFor();
    expect(await page.getByRole('article').innerText()).toContain('收入增长');
    await expectAccessible(page);

    await button(page, 'Overview').click();
    await page.getByRole('img', { name: /^Activity: 1 trace\b/ }).waitFor();
    await expectAccessible(page);
    await button(page, 'Events').click();
    await page
      .getByText(/agent\.admitted .* by /)
      .first()
      .waitFor();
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
    await page.getByText(/^122 traces · /).waitFor();
    await page.locator('[role=grid]:not([aria-rowcount="-1"])').waitFor();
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
    const file = await download(page, 'Signed bundle');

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

  test('a file is offered only for what it holds, and each tab has its own bundle', async () => {
    const { page, newLink } = await withTraces('one.txt', 'two.txt');
    await button(page, 'Export…').click();
    await button(page, 'Export').click();
    await page.getByText('The export of 2 traces (HTML report) is ready.').waitFor();
    await expectAccessible(page);
    await page.getByLabel('Include content').uncheck();
    expect(await page.getByRole('link', { name: 'Download' }).count()).toBe(0);
    await page.getByLabel('Include content').check();
    await button(page, 'Close').click();
    await page.getByRole('searchbox').fill('./one.txt');
    await expectRows(page, /one/);
    await button(page, 'Export…').click();
    await page.getByText('That is 1 trace.').waitFor();
    expect(await page.getByRole('link', { name: 'Download' }).count()).toBe(0);
    await button(page, 'Close').click();

    const one = await download(page, 'Signed bundle');
    await page.getByRole('searchbox').fill('two');
    await expectRows(page, /two/);
    const two = await download(page, 'Signed bundle');
    const tab = await page.context().newPage();
    await tab.goto(await newLink());
    await openScreen(tab, 'Traces');
    for (const [each, file] of [
      [page, one],
      [tab, two],
    ] as const) {
      await button(each, 'Open a bundle…').click();
      await each.getByLabel('Path of the bundle').fill(file);
      await button(each, 'Open').click();
      await each.getByText('It is a selection').waitFor();
    }
    await expectRows(tab, /two/);
    await button(tab, 'Close bundle').click();
    await button(tab, 'Export…').waitFor();
    await tab.close();
    await page.getByRole('searchbox').fill('read');
    await button(page, 'Clear filters').click({ trial: true });
    await page.reload();
    await page.getByText('Read-only bundle:').waitFor();
    expect(await page.getByRole('searchbox').inputValue()).toBe('read');
    await rows(page).click();
    await page.getByRole('heading', { name: /read one\.txt/ }).waitFor();
    await button(page, 'Close bundle').click();
  });

  test('a range of dates alone counts, and a printed report has the approver and the diff', async () => {
    const { page, agent, shop } = await withTraces();
    const written = agent.call('write_file', { path: 'printed.txt', content: 'on paper\n' });
    await openScreen(page, 'Approvals');
    await button(page, 'Approve').click();
    await written;
    await openScreen(page, 'Traces');
    await page.getByLabel('Workspace or page').selectOption(shop.root);
    await page.getByLabel('Time', { exact: true }).selectOption('range');
    await page.getByLabel('From', { exact: true }).fill('2020-02-01');
    await page.getByLabel('Until', { exact: true }).fill('2020-02-04');
    await page.getByText('No trace matches').waitFor();
    await page.getByLabel('Until', { exact: true }).fill(new Date().toLocaleDateString('sv-SE'));
    await expectRows(page, /printed/);
    await expectAccessible(page);

    const report = await page.context().newPage();
    await report.setContent(readFileSync(await download(page, 'HTML report'), 'utf8'));
    expect(await report.locator('ins').isVisible()).toBe(false);
    await report.emulateMedia({ media: 'print' });
    expect(await report.locator('main').innerText()).toMatch(
      /Decision\s+approved by .* at \d{4}-.*\+on paper/s,
    );
    await report.close();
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
