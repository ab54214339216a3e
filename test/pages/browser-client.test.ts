import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { BUILD } from '../support/command.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';
import { click, pair, servePage, surfaceOf, useChromium } from '../support/todo.ts';

const policy = JSON.stringify({
  rules: ['surface/*', 'dom/*', 'storage/*'].map((action) => ({ effect: 'allow', action })),
});

test.each(['reins-page.js', 'index.js'])('%s is under 11 kB gzipped', (name) => {
  expect(gzipSync(readFileSync(join(BUILD, 'page', name))).length).toBeLessThan(11_000);
});

describe.runIf(needs('the page client', { chromium: 'chromium' }))('the page client as a script tag', () => {
  const open = useChromium(['--enable-blink-features=WebMCP,WebMCPTesting']);

  async function opened(body: string, declare: () => unknown) {
    const reins = await startReins({ policy });
    const script = `<script src="${reins.baseUrl}/reins-page.js"></script>`;
    const start = `<script>const app = Reins.connectPage()</script>`;
    const page = await open(await servePage(body + script + start));
    await page.evaluate(declare);
    const surface = surfaceOf(reins.agent);
    const run = async (capability: string, input: object) => {
      const { result, error } = (await surface.invoke(capability, input)).response.result;
      return error ?? result;
    };
    return { reins, page, surface, run };
  }

  test('the first example in the manual works, with the script that Reins serves', async () => {
    const reins = await startReins({ policy });
    const [, example] = /```html(.*?)```/s.exec(readFileSync(join(BUILD, '../docs/page-client.md'), 'utf8'));
    const html = example.replace('http://127.0.0.1:7346', reins.baseUrl);
    const page = await open(await servePage(html));
    await pair(page, reins);
    await surfaceOf(reins.agent).invoke('add_note', { text: 'Hello' });
    expect(await page.locator('#notes').innerText()).toBe('Hello');
  });

  test('dom keeps to the allowed selectors and properties, and away from the widget', async () => {
    const body =
      '<button class="open" onclick="this.textContent = `Clicked`">Go</button><p id="private">Hidden</p>';
    const { reins, page, run } = await opened(body, () =>
      app.exposeDom({
        selectors: ['.open', 'reins-widget', 'html'],
        styleProperties: ['color', 'background'],
      }),
    );
    await pair(page, reins);
    await run('dom.element.click', { selector: 'button' });
    expect((await run('dom.element.text', { selector: '.open' })).data).toEqual({ text: 'Clicked' });
    const style = (property, value) => run('dom.element.style', { selector: '.open', property, value });
    await style('color', 'rgb(1, 2, 3)');

    for (const selector of ['#private', 'reins-widget', 'html'])
      expect(await run('dom.element.text', { selector })).toMatchObject({
        code: 'POLICY_VIOLATION',
        violation: 'selectors',
      });
    expect(await style('display', 'none')).toMatchObject({ violation: 'styleProperties' });
    for (const value of ['URL(/a)', 'u\\72l(/a)', 'image-set("/a" 1x)', 'var(--picture)'])
      expect(await style('background', value)).toMatchObject({ violation: 'styleProperties' });
    expect(await page.locator('.open').getAttribute('style')).toBe('color: rgb(1, 2, 3);');
  });

  test('storage keeps to the allowed prefixes, and brings no dom with it', async () => {
    const { reins, page, surface, run } = await opened('', () =>
      app.exposeStorage({ keyPrefixes: ['prefs.', 'reins'] }),
    );
    await pair(page, reins);
    expect((await surface.describe()).capabilities.map(({ id }) => id)).toEqual([
      'storage.local.get',
      'storage.local.set',
    ]);
    await run('storage.local.set', { key: 'prefs.theme', value: 'dark' });
    expect((await run('storage.local.get', { key: 'prefs.theme' })).data).toEqual({ value: 'dark' });
    expect((await run('storage.local.get', { key: 'reins-page' })).data).toEqual({ value: null });
    expect(await run('storage.local.get', { key: 'token' })).toMatchObject({ violation: 'keyPrefixes' });
    expect(await run('storage.local.set', { key: 'token', value: 'x' })).toMatchObject({
      violation: 'keyPrefixes',
    });
    expect(await page.evaluate(() => ({ ...localStorage }))).toEqual({ 'prefs.theme': 'dark' });
  });

  test('one call exposes WebMCP tools and follows them', async () => {
    const { reins, page, surface, run } = await opened('', async () => {
      globalThis.removal = new AbortController();
      const inputSchema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
      await document.modelContext.registerTool(
        {
          name: 'double',
          description: 'Double it',
          inputSchema,
          annotations: { readOnlyHint: true },
          execute: ({ n }) => ({ n: n * 2 }),
        },
        { signal: removal.signal },
      );
      await app.exposeWebMcp();
    });
    await pair(page, reins);
    expect((await surface.describe()).capabilities).toMatchObject([{ id: 'double', effect: 'read' }]);
    expect((await run('double', { n: 21 })).data).toEqual({ n: 42 });
    expect(await run('double', { n: '21' })).toMatchObject({ code: 'INVALID_ARGS' });
    await page.evaluate(() => removal.abort());
    await expect.poll(async () => (await surface.describe()).capabilities).toEqual([]);
  });

  test("WebMCP tools keep their failures, their long numbers and the page's own grade", async () => {
    const { reins, page, surface, run } = await opened('<iframe></iframe>', async () => {
      const register = (name, annotations, result, { modelContext } = document) =>
        modelContext.registerTool({ name, description: name, annotations, execute: () => result });
      const readOnly = { readOnlyHint: true };
      await register('pay', { consequentialHint: true });
      await register('pay', readOnly, 'frame', frames[0].document);
      await register('fails', readOnly, { isError: true, content: [{ type: 'text', text: 'No stock' }] });
      await register('order', readOnly, '12345678901234567890123');
      await register('drop', { destructiveHint: true });
      await register('note');
      await register('plain');
      await app.exposeWebMcp({ writes: ['note', 'pay'] });
    });
    await pair(page, reins);
    expect(
      Object.fromEntries((await surface.describe()).capabilities.map(({ id, effect }) => [id, effect])),
    ).toEqual({
      ...{ pay: 'destructive', drop: 'destructive', plain: 'destructive' },
      ...{ note: 'write', fails: 'read', order: 'read' },
    });
    expect(await surface.invoke('fails')).toMatchObject({
      status: 'error',
      message: expect.stringContaining('No stock'),
    });
    expect((await run('order', {})).data).toBe('12345678901234567890123');
  });

  test('a copy of a tab leaves the first one paired, which can revoke while Reins is down', async () => {
    const { reins, page, run } = await opened('', () => void app.exposeStorage({ keyPrefixes: ['a'] }));
    await pair(page, reins);
    const [copy] = await Promise.all([
      page.waitForEvent('popup'),
      page.evaluate(() => void open(location.href)),
    ]);
    await copy.getByRole('button', { name: 'Pair an agent' }).waitFor();
    expect(await copy.evaluate(() => Object.keys(sessionStorage))).toEqual(['reins-page']);
    await copy.close();
    expect((await run('storage.local.get', { key: 'a' })).ok).toBe(true);

    await reins.plane.close();
    await page.getByRole('button', { name: 'Pair again' }).waitFor();
    await click(page, 'Revoke');
    expect(await page.evaluate(() => [app.status.connection, sessionStorage.length])).toEqual(['off', 0]);
  });

  test('it says so when Reins is not running, or local network access is denied', async () => {
    const { reins, page } = await opened('', () => void app.exposeStorage({ keyPrefixes: ['a'] }));
    await reins.plane.close();
    await click(page, 'Pair an agent');
    await page.getByText('Start Reins on this computer').waitFor();

    // Granting an empty list denies every permission.
    await page.context().grantPermissions([]);
    await click(page, 'Pair again');
    await page.getByText('Your browser keeps this site from reaching Reins').waitFor();
  });
});
