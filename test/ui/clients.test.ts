import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readText, writeFiles } from '../support/folders.ts';
import { PAYLOADS, runHook } from '../support/hook.ts';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import {
  button,
  callConsole,
  canRunBrowser,
  canRunDesktop,
  launchBrowser,
  launchDesktop,
  openScreen,
} from './launch.ts';

describe.runIf(canRunBrowser('connecting a client'))('connecting a client', () => {
  const reins = useReins(launchBrowser);

  test('the change is shown, made and undone, and Sessions follows the coverage', async () => {
    const { page, dataDir } = reins.running();
    const { root } = reins.newShop();
    const original = '{\n  "theme": "深色"\n}\n';
    writeFiles(root, { '.gemini/settings.json': original });
    await button(page, 'Connect an agent').click();
    await page.getByLabel('Folder').fill(root);
    await button(page, 'Trust this folder').click();
    await button(page, 'Connect Gemini CLI').waitFor();
    await button(page, 'Connect Gemini CLI').click();
    await page.getByText('"trust": true').waitFor();
    await page.getByLabel('Run its commands in the sandbox').check();
    await page.getByText('"run_shell_command"').waitFor();
    await expectAccessible(page);
    expect(readText(root, '.gemini/settings.json')).toBe(original);
    await button(page, 'Connect').click();
    await page.getByText('Restart Gemini CLI').waitFor();
    await button(page, 'Close').click();

    await openScreen(page, 'Sessions');
    await page.getByText('Hooks configured, never seen').waitFor();
    await runHook(
      'gemini',
      dataDir,
      PAYLOADS.gemini(root, 'read_file', { file_path: join(root, 'src/cart.ts') }),
    );
    await page.getByText('Built-in tools too').waitFor();

    await button(page, 'Connect an agent').click();
    await button(page, `Use ${root}`).click();
    await button(page, 'Disconnect Gemini CLI').click();
    await button(page, 'Disconnect').click();
    await page.getByText('Hooks not found').waitFor();
    expect(readText(root, '.gemini/settings.json')).toBe(original);
  });

  test('G2: a change other than the one shown is refused, and admits nobody', async () => {
    const { page } = reins.running();
    const { root } = reins.newShop();
    const { id: workspaceId } = await callConsole(page, 'trustWorkspace', { root });
    const change = { client: 'vscode', workspaceId, wanted: 'all' } as const;
    const { digest } = await callConsole(page, 'previewClientChange', change);
    writeFiles(root, { '.vscode/mcp.json': '{ "servers": { "reins": { "command": "mine" } } }' });
    await expect(callConsole(page, 'changeClient', { ...change, digest })).rejects.toThrow(/have changed/);
    expect(await callConsole(page, 'agents', {})).toEqual([]);
  });
});

describe.runIf(canRunDesktop('connecting from the desktop app'))('connecting from the desktop app', () => {
  const reins = useReins(launchDesktop);

  test.runIf(process.platform === 'linux')(
    'hooks run Electron as Node, and Reins can start at login',
    async () => {
      const { page, dataDir } = reins.running();
      const { root } = reins.newShop();
      await button(page, 'Connect an agent').click();
      await page.getByLabel('Folder').fill(root);
      await button(page, 'Trust this folder').click();
      await button(page, 'Connect Cursor').click();
      await button(page, 'Connect').click();
      await page.getByLabel('Start Reins at login').click();
      await expect
        .poll(() => existsSync(join(dirname(dataDir), '.config/autostart/reins.desktop')))
        .toBe(true);

      const [{ command }] = JSON.parse(readText(root, '.cursor/hooks.json')).hooks.preToolUse;
      const input = JSON.stringify(PAYLOADS.cursor(root, 'Read', { file_path: join(dataDir, 'reins.db') }));
      const reply = execFileSync('/bin/sh', ['-c', command], { input, env: { PATH: '' }, encoding: 'utf8' });
      expect(JSON.parse(reply)).toMatchObject({ permission: 'deny' });
      expect(await callConsole(page, 'agents', {})).toMatchObject([
        { name: 'cursor', hookSeenAt: expect.any(Number) },
      ]);
    },
  );
});
