import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { readText, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { expectAccessible } from './accessible.ts';
import { type Fixture, useReins } from './fixture.ts';
import {
  button,
  callConsole,
  canRunBrowser,
  canRunDesktop,
  launchBrowser,
  launchDesktop,
  openScreen,
} from './launch.ts';

const PLAN = `# Split the cart 购物车

1. Add the **prices** in \`src/prices\`
2. Write the 文档, as in [the guide](guide.md)

- [x] Read the cart
- [ ] Run the checks

| Worktree | Edits |
|---|---|
| prices | 15 |

> Nothing else changes.

<!-- a comment --> <img src="logo.png">

[note]: aside.md
`;

const sandboxed = needs('long work in the interface', { bwrap: 'bubblewrap', socat: 'socat' });
const entry = (page: Page) => page.getByRole('navigation').getByRole('button', { name: 'Worktrees' });
const pick = (page: Page, name: string) => page.getByRole('option', { name: new RegExp(`^${name}`) }).click();

async function open({ page, agent }: Awaited<ReturnType<Fixture['withAgent']>>, names: string[]) {
  const opening = agent.call('worktree_open', { names });
  await page.getByRole('heading', { name: /wants to open/ }).waitFor();
  await button(page, 'Approve').click();
  return ((await opening).worktrees as { handle: string }[]).map(({ handle }) => {
    async function call(tool: string, args: object) {
      expect(await agent.call(tool, { ...args, within: handle })).toMatchObject({ status: 'ok' });
    }
    return {
      call,
      write: (path: string, content: string) => call('write_file', { path, content }),
      seal: (message: string) => call('worktree_finish', { message }),
    };
  });
}

describe.runIf(canRunBrowser('long work in Chromium'))('long work in Chromium', () => {
  const reins = useReins(launchBrowser);

  test.runIf(sandboxed)(
    'a plan, 30 edits in two worktrees and their merge take three decisions',
    async () => {
      const running = await reins.withAgent();
      const { page, agent, shop } = running;
      const article = page.getByRole('article');
      expect(await entry(page).count()).toBe(0);
      await agent.call('delegate_open', { name: 'scout' });
      await openScreen(page, 'Sessions');
      await page.getByText('Read-only delegates: scout').waitFor();
      await page.getByLabel('Mode of coder', { exact: true }).selectOption('plan');
      await expect.poll(() => page.getByLabel('Mode of session').inputValue()).toBe('plan');

      await openScreen(page, 'Approvals');
      await agent.call('write_plan', { plan: PLAN });
      const leaving = agent.call('exit_plan_mode', {});
      await article.getByRole('heading', { name: 'Split the cart 购物车' }).waitFor();
      await article.getByRole('cell', { name: 'prices' }).waitFor();
      for (const text of ['(guide.md)', '<!-- a comment --> <img src="logo.png">', '[note]: aside.md'])
        expect(await article.innerText()).toContain(text);
      expect(await article.locator('img, .markdown a').count()).toBe(0);
      await page.getByRole('radio', { name: /^Let it edit files/ }).check();
      await expectAccessible(page);
      await page.getByLabel('Show the source').check();
      expect(await article.innerText()).toContain(PLAN.trim());
      await button(page, 'Approve').click();
      expect(await leaving).toMatchObject({ status: 'ok', mode: 'acceptEdits' });

      const [prices, docs] = await open(running, ['prices', 'docs']);
      const written: Record<string, string> = {};
      for (let n = 1; n <= 15; n++) {
        for (const [tree, path, content] of [
          [prices, `src/prices/${n}.ts`, `export const price = ${n};\n`],
          [docs, `文档/${n}.md`, `第 ${n} 章\n`.repeat(n === 15 ? 2000 : 1)],
        ] as const) {
          await tree.write(path, content);
          written[path] = content;
        }
      }
      await prices.call('run_shell', { command: 'sh -c \'echo "$(ls src/prices | wc -l) prices"\'' });
      await prices.seal('Add the prices\n\nOne file for each.');
      await docs.seal('编写文档');
      expect(shop.git('status', '--porcelain')).toBe('');
      await entry(page).getByText('2').waitFor();

      await openScreen(page, 'Worktrees');
      await pick(page, 'prices');
      await button(page, 'Changes (15)').waitFor();
      await article.getByText('export const price = 1;').waitFor();
      await expectAccessible(page);
      await button(page, 'Activity').click();
      await article.getByRole('button', { name: /wc -l/ }).click();
      await article.getByText('15 prices').waitFor();
      expect(await article.getByText('write 文档').count()).toBe(0);
      await expectAccessible(page);
      await button(page, 'Merge several…').click();
      expect(await page.getByRole('checkbox', { name: /docs/ }).isDisabled()).toBe(true);
      await expectAccessible(page);
      await button(page, 'Cancel').click();

      await pick(page, 'docs');
      await article.getByText('第 1 章').waitFor();
      await button(page, 'Merge several…').click();
      await button(page, 'Move docs earlier').click();
      await button(page, 'Merge 2 worktrees').click();
      await page.getByText('Merged docs, prices into main').waitFor();
      await page.getByText('No worktrees are left').waitFor();
      expect(await entry(page).count()).toBe(0);

      expect(Object.keys(written)).toHaveLength(30);
      for (const [path, content] of Object.entries(written)) expect(readText(shop.root, path)).toBe(content);
      expect(shop.git('status', '--porcelain')).toBe('');
      expect(shop.git('log', '--first-parent', '--format=%s')).toMatch(
        /^Merge reins\/prices.*\n编写文档\nStart/,
      );
      const { traces } = await callConsole(page, 'traces', { limit: 500 });
      const decided = traces.filter(
        ({ decision, verdict }) => decision ?? (verdict?.effect === 'ask' || verdict?.by === 'person'),
      );
      expect(decided.map(({ action }) => action)).toEqual([
        'tool/worktree/merge',
        'tool/worktree/open',
        'tool/plan/exit',
      ]);
    },
    120_000,
  );
});

describe.runIf(canRunDesktop('long work in Electron'))('long work in Electron', () => {
  const reins = useReins(launchDesktop);

  test('G2 a revision sealed under the pointer waits for a new review; an obstacle is named; discarding asks', async () => {
    const running = await reins.withAgent();
    const { page, shop } = running;
    const [kept, dropped] = await open(running, ['kept', 'dropped']);
    await dropped.write('dropped.txt', 'no\n');
    await kept.write('a.txt', 'first\n');
    await kept.seal('Add a');
    writeFiles(shop.root, { 'a.txt': 'mine' });
    await openScreen(page, 'Worktrees');
    await pick(page, 'kept');
    await page.getByText(/uncommitted changes to a\.txt/).waitFor();
    expect(await button(page, 'Merge').isDisabled()).toBe(true);
    rmSync(join(shop.root, 'a.txt'));
    await button(page, 'Check again').click();
    await button(page, 'Merge').click({ trial: true });

    await page.mouse.down();
    await kept.write('a.txt', 'second\n');
    await kept.seal('Add a, again');
    await page.getByText('Sealed again.').waitFor();
    await page.mouse.up();
    // With a count on two entries, the narrow sidebar is at its fullest.
    void running.agent.call('write_file', { path: 'asked.txt', content: '' });
    await page.getByText('1 waiting for a decision').waitFor();
    expect(await button(page, 'Merge').isDisabled()).toBe(true);
    await expectAccessible(page);
    expect(existsSync(join(shop.root, 'a.txt'))).toBe(false);
    await button(page, 'Review the new revision').click();
    await page.getByText('second', { exact: true }).waitFor();
    await button(page, 'Merge').click();
    await page.getByText(/^Merged kept into /).waitFor();
    await page.getByRole('heading', { name: 'dropped' }).waitFor();
    expect(readText(shop.root, 'a.txt')).toBe('second\n');

    await dropped.seal('Add dropped');
    await button(page, 'Changes (1)').waitFor();
    await button(page, 'Send back…').click();
    await page.getByLabel('What should change?').fill('换个名字');
    await page.keyboard.press('Enter');
    await page.getByText('It was sent back with: “换个名字”').waitFor();
    await dropped.seal('Add dropped, again');
    await button(page, 'Review the new revision').click();
    shop.git('merge', '--no-edit', shop.git('branch', '--list', '--format=%(refname)', 'reins/*').trim());
    await page.getByText('The workspace has its changes.').waitFor();

    await button(page, 'Discard').click();
    expect(shop.git('branch')).toContain('dropped');
    await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
    await page.getByText('No worktrees are left').waitFor();
    expect(shop.git('branch')).toBe('* main\n');
  }, 120_000);
});
