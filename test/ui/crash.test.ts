import { describe, expect, test } from 'vitest';
import { useReins } from './fixture.ts';
import { canRunDesktop, launchDesktop } from './launch.ts';

describe.runIf(canRunDesktop('a crashed renderer'))('a crashed renderer', () => {
  const reins = useReins(launchDesktop);

  test('G2: the window comes back, and a request is still waiting', async () => {
    const { app, agent, shop } = await reins.withAgent();
    const result = agent.call('write_file', { path: 'waiting.txt', content: 'x' });
    // Playwright's page does not outlive its renderer, so this goes through the main process.
    const inWindow = (code: string) =>
      app.evaluate(
        ({ BrowserWindow }, script) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(script),
        code,
      );
    await expect.poll(() => inWindow('document.body.innerText')).toContain('waiting.txt');
    const { value: waiting } = await inWindow('window.reins.approvals({})');
    await app.evaluate(
      ({ BrowserWindow }) =>
        new Promise((resolve) => {
          const [{ webContents }] = BrowserWindow.getAllWindows();
          webContents.once('did-finish-load', () => resolve(undefined));
          process.kill(webContents.getOSProcessId(), 'SIGKILL');
        }),
    );

    await expect.poll(() => inWindow('document.body.innerText')).toContain('waiting.txt');
    expect(await inWindow('window.reins.approvals({})')).toMatchObject({ value: [{ id: waiting[0].id }] });
    expect(shop.git('status', '--porcelain')).toBe('');
    await inWindow(`window.reins.decide({ id: '${waiting[0].id}', outcome: 'approved' })`);
    expect(await result).toMatchObject({ status: 'ok' });
  });
});
