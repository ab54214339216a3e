import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

describe.runIf(canRunBrowser('rules and settings'))('rules and settings', () => {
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
    await page.keyboard.press('Escape');
    writeFileSync(file, 'rules: [] # theirs');
    await button(page, 'Save').click();
    await page.getByText('has changed since you opened this').waitFor();
    await expectAccessible(page);
    expect(await page.getByLabel('Policy text').inputValue()).toBe('rules: [] # draft');
    expect(read()).toBe('rules: [] # theirs');
  });

  test('the form refuses a rule that cannot match or fails its example, and adds none twice', async () => {
    const { page, read } = await start();
    const cmd = page.getByLabel('Where cmd is');
    async function add(pattern: string) {
      await cmd.fill(pattern);
      await cmd.press('Enter');
    }
    await openScreen(page, 'Rules');
    await button(page, 'Add rule').click();
    await page.getByLabel('Effect').selectOption('allow');
    await add('make && make install');
    await page.getByText('Write a rule for each: make, make install').waitFor();
    await page.getByText('Examples').click();
    await cmd.fill('make');
    await page.getByLabel('Must match').fill('make "a b"\n');
    await page.keyboard.press('Control+Enter');
    await page.getByText('the rule does not match make "a b"').waitFor();
    expect(read()).toBe('# Mine.\nrules: []\n');
    await add('make *');

    await page.getByRole('button', { name: /^Change the rule/ }).click();
    await page.getByLabel('Why').fill('Builds.');
    await page.getByLabel('Why').press('Enter');
    await expect.poll(read).toMatch(/^# Mine.*make "a b".*Builds/s);
    await button(page, 'Add rule').click();
    await page.getByLabel('Effect').selectOption('allow');
    await add('make *');
    await page.getByText('has this rule already').waitFor();
  });

  test('a rule in the file that cannot match is marked, in the list and at its line in the editor', async () => {
    const { page, file } = await start();
    const flawed = '  - { effect: deny, action: tool/file/*, where: { path: /infra/prod/** } }';
    writeFileSync(file, `# 规则\r\nrules:\r\n${flawed}\r\n`);
    await openScreen(page, 'Rules');
    await page.getByRole('listitem').getByText('Write infra/prod/** instead').waitFor();
    await button(page, 'Edit as text').click();
    await button(page, 'Line 3').click();
    const text = page.getByLabel('Policy text');
    expect(await text.evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd))).toBe(
      flawed,
    );
    expect(await page.locator('.rule-text pre').textContent()).toBe('1\n2\n3\n4\n');
    await expectAccessible(page);
    await text.fill('rules:\n\t- effect: deny');
    await page.getByText('A tab cannot indent').waitFor();
    expect(await page.locator('.rule-text mark').textContent()).toBe('2\n');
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
    await page.reload();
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
    const banner = page.getByText('would loosen the rules. Review it');
    await button(page, 'Dismiss').click();
    await banner.waitFor({ state: 'detached' });
    propose('other.md');
    await agent.call('list_files', {});
    await banner.waitFor();
    await button(page, 'Show the new version').click();
    await button(page, 'Accept').click();
    await page.getByRole('list', { name: 'Proposed changes' }).waitFor({ state: 'detached' });
    expect(await agent.call('write_file', { path: 'other.md', content: '' })).toMatchObject({ status: 'ok' });
  });

  test('a broad folder warns first, a new clone is listed once, and Forget says what it did', async () => {
    const { page, shop } = await start();
    await openScreen(page, 'Settings');
    await page.getByRole('textbox', { name: 'Folder' }).fill('~');
    await button(page, 'Trust this folder').click();
    await page.getByText('is your home folder').waitFor();
    await expectAccessible(page);

    await openScreen(page, 'Rules');
    rmSync(shop.root, { recursive: true });
    mkdirSync(shop.root);
    await openScreen(page, 'Settings');
    const row = page.getByRole('group', { name: shop.root });
    const confirm = async (name: string) => {
      await row.getByRole('button', { name }).click();
      await page.getByRole('dialog').getByRole('button', { name }).click();
    };
    await confirm('Trust anew');
    await row.getByText('Another folder').waitFor({ state: 'detached' });
    expect(await row.count()).toBe(1);
    await confirm('Forget');
    await page.getByText(`${shop.root} is forgotten.`).waitFor();
  });

  test('a save in one window puts back nothing that another has changed', async () => {
    const { page } = reins.running();
    const settings = async () => (await callConsole(page, 'status', {})).settings;
    async function save(label: string, value: string) {
      await page.getByLabel(label).fill(value);
      await page.getByLabel(label).press('Enter');
    }
    await openScreen(page, 'Settings');
    await save('Reviewer name', 'First');
    await page.getByText('Saved.').waitFor();
    await callConsole(page, 'updateSettings', { reviewer: 'Second' });
    await expect.poll(() => page.getByLabel('Reviewer name').inputValue()).toBe('Second');
    await save('Days a new token lasts', '30');
    await expect.poll(settings).toMatchObject({ reviewer: 'Second', tokenDays: 30 });
    await save('Reviewer name', ' ');
    await page.getByText('The reviewer must not be empty.').waitFor();

    await button(page, 'Audit').click();
    await page.getByLabel('P95 of http').fill('2');
    await callConsole(page, 'updateSettings', { retentionDays: 900, slowMs: { database: 7000 } });
    await expect.poll(() => page.getByLabel('Days to keep').inputValue()).toBe('900');
    await button(page, 'Set thresholds').click();
    await expect.poll(async () => (await settings()).slowMs).toEqual({ database: 7000, http: 2000 });
  });

  test('arrow keys apply none of the modes that they pass', async () => {
    const { page } = await start();
    const sent = [];
    page.on('request', (request) => request.url().endsWith('Mode') && sent.push(request.postDataJSON().mode));
    await openScreen(page, 'Sessions');
    const menu = page.getByLabel('Mode of coder', { exact: true });
    for (const key of ['ArrowDown', 'ArrowDown', 'Escape']) await menu.press(key);
    expect(await menu.inputValue()).toBe('manual');
    await menu.press('End');
    const reached = await menu.inputValue();
    await menu.press('Enter');
    await expect.poll(() => callConsole(page, 'agents', {})).toMatchObject([{ mode: reached }]);
    expect(sent).toEqual([reached]);
  });

  test('Connect refreshes its preview, and a token joins an agent only if the person says so', async () => {
    const { page, shop } = await start();
    await openScreen(page, 'Sessions');
    await button(page, 'Connect an agent').click();
    await button(page, `Use ${shop.root}`).click();
    await button(page, 'Connect Gemini CLI').click();
    await page.getByText('"trust": true').waitFor();
    writeFiles(shop.root, { '.gemini/settings.json': '{\n  "theme": "深色"\n}\n' });
    await button(page, 'Refresh').click();
    await page.getByText('深色').first().waitFor();
    await button(page, 'Back').click();

    await page.getByLabel('Connection').selectOption('http');
    await page.getByLabel('Agent name').fill('coder');
    await page.getByText('has an agent of that name, in mode manual').waitFor();
    await button(page, 'Create token').click();
    await page.getByLabel('Add the token to that agent').check();
    await button(page, 'Create token').click();
    await page.getByText('It acts as the agent that had this name already.').waitFor();
  });
});
