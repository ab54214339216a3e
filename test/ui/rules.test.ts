import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

describe.runIf(canRunBrowser('the Rules screen'))('the Rules screen', () => {
  const reins = useReins(launchBrowser);

  async function start(text = '# Mine.\nrules: []\n') {
    const running = await reins.withAgent();
    const { page, agent, dataDir } = running;
    const { digest } = await callConsole(page, 'policyText', {});
    await callConsole(page, 'editPolicy', { edit: { kind: 'text', base: digest, text } });
    const file = join(dataDir, 'policy.yaml');
    async function approveWrite(path: string, content: string, lasting?: number) {
      const result = agent.call('write_file', { path, content });
      await expect.poll(() => callConsole(page, 'approvals', {})).toHaveLength(1);
      const [{ id, grants }] = await callConsole(page, 'approvals', {});
      await callConsole(page, 'decide', {
        id,
        outcome: 'approved',
        remember: lasting && { for: lasting, grants },
      });
      await result;
    }
    return { ...running, file, approveWrite, read: () => readFileSync(file, 'utf8') };
  }

  test('a rule is replayed, added, changed and removed', async () => {
    const { page, agent, read } = await start();
    await agent.call('read_file', { path: 'src/cart.ts' });
    await openScreen(page, 'Rules');
    await button(page, 'Add rule').click();
    await page.getByLabel('Action', { exact: true }).selectOption('tool/file/*');
    await page.getByLabel('Where path is').fill('src/**');
    await page.getByLabel('Why').fill('<b>源代码</b>');
    await button(page, 'Replay on past traces').click();
    await page.getByText('1 verdict would change.').waitFor();
    await expectAccessible(page);
    await button(page, 'Save').click();
    await page.getByText('1 hit').waitFor();
    await page.getByText('<b>源代码</b>').waitFor();
    await expectAccessible(page);

    await page.getByRole('button', { name: /^Change the rule/ }).click();
    await page.getByLabel('Effect').selectOption('deny');
    await button(page, 'Save').click();
    await page.getByRole('listitem').getByText('deny').waitFor();
    expect(await agent.call('read_file', { path: 'src/cart.ts' })).toMatchObject({ status: 'denied' });

    await page.getByRole('button', { name: /^Remove the rule/ }).click();
    await button(page, 'Remove').click();
    await page.getByText('No rules yet').waitFor();
    expect(read()).toBe('# Mine.\nrules: []\n');
  });

  test('the text editor keeps the draft and the file when the file changes under it', async () => {
    const { page, file, read } = await start();
    await openScreen(page, 'Rules');
    await button(page, 'Edit as text').click();
    await page.getByLabel('Policy text').fill('rules: [] # draft');
    writeFileSync(file, 'rules: [] # theirs');
    await button(page, 'Save').click();
    await page.getByText('has changed since you opened this').waitFor();
    await expectAccessible(page);
    expect(await page.getByLabel('Policy text').inputValue()).toBe('rules: [] # draft');
    expect(read()).toBe('rules: [] # theirs');
  });

  test('a shadowed rule is marked, and a test shows both rules', async () => {
    const rule = (effect: string, cmd: string) =>
      `  - { effect: ${effect}, action: tool/exec/shell, where: { cmd: "${cmd}" } }\n`;
    const { page } = await start(`rules:\n${rule('ask', 'npm *')}${rule('allow', 'npm test *')}`);
    await openScreen(page, 'Rules');
    await page.getByText('Shadowed: the ask rule at policy.yaml:2').waitFor();
    await button(page, 'Test an action').click();
    await page.getByLabel('cmd').fill('npm test');
    await button(page, 'Test').click();
    expect(await page.getByRole('status', { name: 'Verdict' }).innerText()).toMatch(/^ask/);
    expect(await page.getByRole('list', { name: 'Part 1' }).innerText()).toContain('policy.yaml:3');
    await expectAccessible(page);
  });

  test('a chosen settings file is imported, and what stays behind is named', async () => {
    const { page, read } = await start();
    await openScreen(page, 'Rules');
    await button(page, 'Import from Claude Code').click();
    const buffer = Buffer.from('\uFEFF{"permissions":{"allow":["Bash(make:*)","Bash(a && b)"]}}');
    await page
      .getByLabel('Settings file')
      .setInputFiles({ name: 'settings.json', mimeType: 'application/json', buffer });
    await page.getByLabel('These settings are for').selectOption('Every workspace');
    expect(await page.getByRole('list', { name: 'Not carried over' }).innerText()).toMatch(
      /a && b.*judged alone/s,
    );
    await expectAccessible(page);
    await button(page, 'Import').click();
    await expect.poll(read).toContain('make *');
  });

  test('a grant is listed and revoked, and repeated approvals become a rule', async () => {
    const { page, approveWrite, read } = await start();
    await approveWrite('notes/a.txt', '1');
    await approveWrite('notes/a.txt', '2', 30);
    await openScreen(page, 'Rules');
    await button(page, 'Grants (1)').click();
    await page.getByText(/min left/).waitFor();
    await expectAccessible(page);
    await button(page, 'Revoke').click();
    await page.getByText('No grants').waitFor();

    await button(page, 'Policy').click();
    await button(page, 'Review').click();
    await page.getByLabel('It may use secret files').check();
    await expectAccessible(page);
    await button(page, 'Save').click();
    await expect.poll(read).toMatch(/notes\/.*secrets/s);
  });

  test('G6: a repository’s allow waits for Accept, and a new version must be looked at first', async () => {
    const { page, shop, agent } = await start();
    const propose = (path: string) =>
      writeFileSync(
        join(shop.root, '.reins/policy.yaml'),
        `rules:\n  - { effect: allow, action: tool/file/write, where: { path: ${path} } }\n`,
      );
    mkdirSync(join(shop.root, '.reins'));
    propose('a.md');
    await openScreen(page, 'Rules');
    expect(await page.getByRole('list', { name: 'Proposed changes' }).innerText()).toContain('a.md');
    await expectAccessible(page);
    propose('other.md');
    await agent.call('list_files', {});
    await button(page, 'Show the new version').click();
    await button(page, 'Accept').click();
    await page.getByRole('list', { name: 'Proposed changes' }).waitFor({ state: 'detached' });
    expect(await agent.call('write_file', { path: 'other.md', content: '' })).toMatchObject({ status: 'ok' });
  });
});
