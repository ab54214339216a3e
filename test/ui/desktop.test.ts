import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CONSOLE_ROUTES, METHOD_NAMES } from '../../shared/console/contract';
import { writeFiles } from '../support/folders.ts';
import { useReins } from './fixture.ts';
import { callConsole, launchDesktop, canRunDesktop, openScreen } from './launch.ts';

describe.runIf(canRunDesktop('the desktop app'))('the desktop app', () => {
  const reins = useReins((home) => {
    writeFiles(home, {
      '.bash_profile': 'echo Welcome; export PATH=~/tools:$PATH API_TOKEN=hunter2hunter2',
      'tools/own-tool': '#!/bin/sh\necho "Found, with ${API_TOKEN:-no token}"',
    });
    chmodSync(join(home, 'tools', 'own-tool'), 0o755);
    return launchDesktop(home);
  });

  test("G7 with no terminal, a command finds the login shell's tools and none of its secrets", async () => {
    const { page, agent } = await reins.withAgent();
    const call = agent.call('run_shell', { command: 'own-tool' });
    await expect.poll(() => callConsole(page, 'approvals', {})).toHaveLength(1);
    const [{ id }] = await callConsole(page, 'approvals', {});
    await callConsole(page, 'decide', { id, outcome: 'approved' });
    expect(await call).toMatchObject({ status: 'ok', stdout: 'Found, with no token\n' });
  });

  test('the renderer has no Node, and a bridge with only the methods of the contract', async () => {
    const { page } = reins.running();
    expect(
      await page.evaluate(() => ['require', 'process', 'Buffer', 'module'].filter((name) => name in window)),
    ).toEqual([]);
    expect(await page.evaluate(() => Object.keys(window.reins).sort())).toEqual(
      [...METHOD_NAMES, 'subscribe'].sort(),
    );
  });

  test('a screen survives a reload, and the keyboard goes back and forward', async () => {
    const { page } = reins.running();
    const heading = (name: string) => page.getByRole('heading', { name, level: 1 }).waitFor();
    await openScreen(page, 'Rules');
    await openScreen(page, 'Settings');
    await page.reload();
    await heading('Settings');
    const [back, forward] =
      process.platform === 'darwin' ? ['Meta+[', 'Meta+]'] : ['Alt+ArrowLeft', 'Alt+ArrowRight'];
    await page.keyboard.press(back);
    await heading('Rules');
    await page.keyboard.press(forward);
    await heading('Settings');
  });

  test('bad arguments are refused', async () => {
    const { page } = reins.running();
    for (const input of [{ paused: 'yes' }, { paused: true, extra: 1 }, null]) {
      expect(await page.evaluate((bad) => window.reins.setPaused(bad), input)).toMatchObject({
        ok: false,
        code: 'INVALID_PARAMS',
      });
    }
    expect(await callConsole(page, 'status', {})).toMatchObject({ paused: false });
  });

  test('G1: no console route is served over HTTP', async () => {
    const { mcpUrl } = await callConsole(reins.running().page, 'status', {});
    const routes = [
      ['GET', '/'],
      ['GET', CONSOLE_ROUTES.events],
      ['POST', CONSOLE_ROUTES.login],
      ['POST', CONSOLE_ROUTES.method('decide')],
    ];
    for (const [method, route] of routes)
      expect((await fetch(new URL(route, mcpUrl), { method })).status, route).toBe(404);
  });

  test('the window neither navigates nor opens another', async () => {
    const { app, page } = reins.running();
    const { mcpUrl } = await callConsole(page, 'status', {});
    expect(await page.evaluate((url) => window.open(url), mcpUrl)).toBeNull();
    const prevented = await app.evaluate(
      ({ BrowserWindow }, url) =>
        new Promise((resolve) => {
          const [{ webContents }] = BrowserWindow.getAllWindows();
          webContents.once('will-navigate', (event) => resolve(event.defaultPrevented));
          void webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
        }),
      mcpUrl,
    );
    expect(prevented).toBe(true);
    // Playwright goes on waiting for the navigation that never came.
    await reins.restart();
  });

  test('agents are still served after the window closes, and a notification opens it at its cause', async () => {
    const { app, page, agent } = await reins.withAgent();
    // The test's display has nothing that shows notifications.
    await app.evaluate(({ Notification }) => {
      Notification.isSupported = () => true;
      Notification.prototype.show = function () {
        globalThis.shown = this;
      };
    });
    await callConsole(page, 'startDemo', {});
    await expect.poll(() => callConsole(page, 'approvals', {})).toHaveLength(1);
    const [{ id }] = await callConsole(page, 'approvals', {});
    await callConsole(page, 'decide', { id, outcome: 'denied' });
    await expect
      .poll(() => app.evaluate(() => globalThis.shown?.title))
      .toBe('demo #1 has finished its turn');

    // The banner about a failure is notified too, so this keeps hold of the first.
    const flashed = await app.evaluate(({ BrowserWindow }) => {
      const [[window], { shown }] = [BrowserWindow.getAllWindows(), globalThis];
      let flag;
      Object.assign(window, { isFocused: () => false, flashFrame: (given) => (flag = given) });
      shown.emit('failed', {}, 'UNErrorDomain error 1');
      globalThis.shown = shown;
      return flag;
    });
    expect(flashed).toBe(process.platform === 'darwin' ? undefined : true);
    const banner = page.getByText('notifications (UNErrorDomain error 1)');
    await banner.waitFor();
    await app.evaluate(() => void globalThis.shown.emit('show'));
    await banner.waitFor({ state: 'detached' });

    await app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows().forEach((window) => window.close()),
    );
    await expect
      .poll(() =>
        app.evaluate(({ BrowserWindow }) =>
          BrowserWindow.getAllWindows().some((window) => window.isVisible()),
        ),
      )
      .toBe(false);
    expect(await agent.call('read_file', { path: 'src/cart.ts' })).toMatchObject({ status: 'ok' });

    const [opened] = await Promise.all([
      app.waitForEvent('window'),
      app.evaluate(() => void globalThis.shown.emit('click')),
    ]);
    await opened.getByRole('article', { name: 'Session demo #1' }).getByText('I stopped at').waitFor();
  });
});
