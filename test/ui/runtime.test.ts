import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { httpServer } from '../support/http-server.ts';
import { needs } from '../support/needs.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunDesktop, launchDesktop, openScreen } from './launch.ts';

/** Threads, WebAssembly and child processes start differently in Electron than in Node. */
describe.runIf(canRunDesktop('the runtime in the desktop app'))('the runtime in the desktop app', () => {
  const reins = useReins(launchDesktop);

  test('a script runs, and a search finds a line', async () => {
    const { agent, shop } = await reins.withAgent();
    const code = "return (await ponytail.invoke('ponytail://tool/file/read?path=src/cart.ts')).content";
    expect(await agent.call('run_script', { code })).toMatchObject({ status: 'ok', value: shop.readCart() });
    const { matches } = await agent.call('search', { pattern: 'isEmpty' });
    expect(JSON.stringify(matches)).toContain('src/cart.ts');
  });

  test('an approved HTTP request is answered', async () => {
    const { page, agent } = await reins.withAgent();
    const request = agent.call('http_request', { url: (await httpServer()).origin });
    await button(page, 'Approve').click();
    expect(await request).toMatchObject({ status: 'ok', http_status: 200, body: 'hello' });
  });

  test.runIf(needs('the sandbox in the desktop app', { bwrap: 'bubblewrap', socat: 'socat' }))(
    'a confined command writes in its workspace and not outside',
    async () => {
      const { page, agent, shop } = await reins.withAgent();
      const outside = join(tempFolder(), 'note');
      writeFileSync(outside, 'before');
      writeFileSync(join(shop.root, 'build.sh'), `echo after > ${outside}\necho built > note\n`);
      const command = agent.call('run_shell', { command: 'sh build.sh' });
      await button(page, 'Approve').click();
      expect(await command).toMatchObject({ status: 'ok' });
      expect(readFileSync(join(shop.root, 'note'), 'utf8')).toBe('built\n');
      expect(readFileSync(outside, 'utf8')).toBe('before');
    },
  );

  test('the trail is exported and verified', async () => {
    const { app, page, agent } = await reins.withAgent();
    const { trace_id } = await agent.call('read_file', { path: 'src/cart.ts' });
    const file = join(tempFolder(), 'trail.csv');
    await app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, file);
    await callConsole(page, 'startExport', { format: 'csv', filter: {}, content: false });
    await expect
      .poll(() => callConsole(page, 'exportJob', {}), { timeout: 15_000 })
      .toMatchObject({ state: 'done', file });
    expect(readFileSync(file, 'utf8')).toContain(trace_id);
    const asked = Date.now();
    await callConsole(page, 'verifyChain', {});
    await expect
      .poll(async () => (await callConsole(page, 'chainState', {})).verification, { timeout: 15_000 })
      .toMatchObject({ ok: true, at: expect.toSatisfy((at) => at >= asked) });
  });

  test('the window and other calls carry on while a script loops for ever', async () => {
    const { page, agent } = await reins.withAgent();
    const code = "await ponytail.invoke('ponytail://notification/show?title=Looping&body=now'); for (;;);";
    let ended = false;
    const looping = agent.call('run_script', { code }).finally(() => (ended = true));
    await button(page, 'Approve').click();
    await page.getByLabel('Message from an agent').waitFor();
    await openScreen(page, 'Settings');
    await button(page, 'Forget').first().waitFor();
    expect(await agent.call('read_file', { path: 'src/cart.ts' })).toMatchObject({ status: 'ok' });
    expect(ended).toBe(false);
    expect(await looping).toMatchObject({ code: 'TIMEOUT' });
  });
});
