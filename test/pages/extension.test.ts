import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type BrowserContext, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { EXTENSION_ID } from '../../shared/surface/extension.ts';
import { httpAgent } from '../support/agent.ts';
import { BUILD, reins as command } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { needs, which } from '../support/needs.ts';
import { invoker } from '../support/paired.ts';
import { startReins } from '../support/plane.ts';
import { click } from '../support/todo.ts';

const EXTENSION = join(BUILD, 'page', 'extension');
const STRICT = "default-src 'none'; form-action 'self'; require-trusted-types-for 'script'";
const FORM = `<!doctype html><meta charset="utf-8"><title>Orders</title><h1>Order 茶 here</h1>
  <script type="application/json" id="boot">{"token":"script-secret"}</script>
  <form method="post" action="/order">
    <input type="hidden" name="csrf" value="hidden-secret">
    <label>Name <input name="name" required></label>
    <label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
    <label>Count <input name="count" type="number" value="1"></label>
    <label>PIN <input name="pin" type="password" value="typed-secret"></label>
    <button><b>Send order</b></button>
  </form>
  <a href="/help?key=link-secret">Help</a>
  <div><template shadowrootmode="open"><button>Inside</button><input type="password" value="shadow-secret" aria-label="Key"></template></div>
  <main>No box</main>`;

/** A site under a strict policy, which keeps the forms that it is sent. */
async function serveSite() {
  const orders = [];
  const server = createServer(async (request, response) => {
    const sent =
      request.method === 'POST' && orders.push(Object.fromEntries(new URLSearchParams(await text(request))));
    response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': STRICT });
    response.end(sent ? '<title>Orders</title><p>Thank you' : FORM);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { orders, url: `http://127.0.0.1:${server.address().port}` };
}

test('connect chrome registers with each browser that is there, and disconnect takes that back', async () => {
  const home = tempFolder();
  const env = { HOME: home, XDG_CONFIG_HOME: home, REINS_DATA_DIR: tempFolder() };
  expect((await command(['connect', 'chrome'], { env })).stderr).toMatch(/--user-data-dir/);
  mkdirSync(join(home, 'chromium'));
  const hosts = join(home, 'chromium', 'NativeMessagingHosts');
  await command(['connect', 'chrome', '--dry-run'], { env });
  expect(existsSync(hosts)).toBe(false);
  expect((await command(['connect', 'chrome'], { env })).stdout).toContain(EXTENSION);
  expect(readdirSync(hosts)).toHaveLength(2);
  await command(['disconnect', 'chrome'], { env });
  expect(readdirSync(hosts)).toEqual([]);
});

describe.runIf(needs('the browser extension', { chromium: 'chromium' }))('the browser extension', () => {
  let browser: BrowserContext;
  let profile: string;
  beforeAll(async () => {
    profile = mkdtempSync(join(tmpdir(), 'reins-browser-'));
    browser = await chromium.launchPersistentContext(profile, {
      executablePath: which('chromium'),
      args: [
        `--load-extension=${EXTENSION}`,
        `--disable-extensions-except=${EXTENSION}`,
        '--enable-features=WebMCP',
        '--enable-unsafe-extension-debugging',
      ],
    });
    browser.setDefaultTimeout(20_000);
  });
  afterAll(async () => {
    await browser.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  const inWorker = async (work) =>
    (browser.serviceWorkers()[0] ?? (await browser.waitForEvent('serviceworker'))).evaluate(work);
  const sitesWithAccess = () => inWorker(async () => (await chrome.permissions.getAll()).origins);
  const badge = () =>
    inWorker(async () =>
      chrome.action.getBadgeText({ tabId: (await chrome.tabs.query({ active: true }))[0].id }),
    );

  async function newTab(url: string) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    return page;
  }

  async function connected() {
    const reins = await startReins();
    await command(['connect', 'chrome', '--user-data-dir', profile, '--data-dir', reins.dataDir]);
    return reins;
  }

  /** Clicks the extension on a tab. Playwright cannot drive a real popup, so it gives the same page in a tab behind. */
  async function clickExtension(tab: Page) {
    // No test can press the browser's own Allow. This is the same consent, given ahead in the extension's settings.
    const popup = await newTab('chrome://extensions');
    const site = [EXTENSION_ID, `${new URL(tab.url()).origin}/*`];
    await popup.evaluate((given) => chrome.developerPrivate.addHostPermission(...given), site);
    await tab.bringToFront();
    const devTools = await browser.browser().newBrowserCDPSession();
    const find = async (type: string, url: string) =>
      (await devTools.send('Target.getTargets', { filter: [{ type }] })).targetInfos.find(
        (one) => one.url === url,
      )?.targetId;
    await devTools.send('Extensions.triggerAction', {
      id: EXTENSION_ID,
      targetId: await find('tab', tab.url()),
    });
    const address = `chrome-extension://${EXTENSION_ID}/popup.html`;
    await expect.poll(() => find('page', address)).toBeDefined();
    await devTools.send('Target.closeTarget', { targetId: await find('page', address) });
    await popup.goto(address);
    return popup;
  }

  async function confirm(popup: Page, tab: Page, { person }) {
    await click(popup, 'Pair');
    const card = await person.approve();
    await tab.getByText('coder is connected').waitFor();
    return card;
  }

  test('an agent reads an ordinary page under a strict policy, and fills and sends its form after approval', async () => {
    const reins = await connected();
    const { agent, person, approved } = reins;
    const { url, orders } = await serveSite();
    const tab = await newTab(url);
    const popup = await clickExtension(tab);
    await popup.getByRole('checkbox', { name: /dom.element.fill/ }).waitFor();
    expect(await sitesWithAccess()).toEqual([]);
    expect(await confirm(popup, tab, reins)).toMatchObject({ agent: 'coder', scope: url });
    expect([await sitesWithAccess(), await badge()]).toEqual([[`${url}/*`], 'ON']);

    const uri = (action: string, params = {}) => ({
      uri: `ponytail://${action}?${Object.entries(params)
        .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
        .join('&')}`,
    });
    const dom = (action: string, params = {}) =>
      agent.call('ponytail_invoke', uri(`dom/element/${action}`, params));
    const read = await dom('text', { selector: 'body' });
    const outline = await dom('outline', { selector: 'body' });
    expect(read.text).toContain('Order 茶 here');
    expect(outline.text.split('\n')).toEqual([
      'field "Name" = "" (required) at input[name=name]',
      'menu "Size" = "Small" of ["Small","Large"] at select[name=size]',
      'field "Count" = "1" at input[name=count]',
      'button "Send order" at body > form > button',
      `link "Help" to ${new URL(url).host}/help at body > a`,
      'button "Inside" at body > div >>> :host > button',
    ]);
    expect((await dom('text', { selector: 'body > div >>> :host > button' })).text).toBe('Inside');

    await tab.locator('main').evaluate(({ style }) => (style.display = 'contents'));
    expect((await dom('text', { selector: 'main' })).text).toBe('No box');

    // The person chooses "show password".
    await tab.getByLabel('PIN').evaluate((field) => (field.type = 'text'));
    await tab.getByLabel('Key').evaluate((field) => (field.type = 'text'));
    expect((await dom('outline', { selector: 'body' })).text).toBe(outline.text);
    const refusals = [
      await dom('fill', { selector: '[name=pin]', value: 'x' }),
      await dom('text', { selector: '[name=csrf]' }),
      await dom('text', { selector: 'form:has([value^=t])' }),
      await dom('text', { selector: '#boot' }),
      await dom('fill', { selector: '[name=count]', value: 'many' }),
      await dom('click', { selector: 'form button' }),
      await agent.call('ponytail_invoke', uri('storage/local/get', { key: 'a' })),
    ];
    expect(refusals.map(({ code }) => code)).toEqual([
      ...Array(3).fill('POLICY_VIOLATION'),
      ...Array(3).fill('PAGE_ERROR'),
      'SCOPE_NOT_ALLOWED',
    ]);
    expect(JSON.stringify([read, outline, refusals])).not.toContain('-secret');

    const filling = await dom('fill', { selector: 'input[name=name]', value: '<b>李</b>' });
    expect(await tab.getByLabel('Name').inputValue()).toBe('');
    expect((await person.approve()).summary).toBe('fill the field “Name” with “<b>李</b>” in Orders');
    expect((await agent.outcome(filling)).status).toBe('ok');
    await approved('ponytail_invoke', uri('dom/element/fill', { selector: 'select', value: 'Large' }));

    // G2: neither what the person can see nor what they cannot may change under a card.
    for (const [selector, change] of [
      ['form b', { textContent: 'Send it all' }],
      ['[name=csrf]', { value: 'another' }],
    ]) {
      const pending = await dom('click', { selector: 'form b' });
      await tab.locator(selector).evaluate((element, to) => Object.assign(element, to), change);
      await person.approve();
      expect((await agent.outcome(pending)).code).toBe('APPROVAL_STALE');
    }
    expect(orders).toEqual([]);

    await tab.locator('form').evaluate((form) => form.append(document.createElement('input')));
    const sending = await dom('click', { selector: 'form button' });
    const [{ rows }] = await person.api('approvalPreview', { id: sending.approval_id });
    expect(Object.fromEntries(rows)).toMatchObject({
      Element: 'the button “Send it all”',
      'It sends its form to': `${url}/order`,
      'Field “Name”': '<b>李</b>',
      'Field “PIN”': '(not shown)',
      'An unnamed field': '(empty)',
    });
    await person.approve();
    expect((await agent.outcome(sending)).status).toBe('ok');
    await tab.getByText('Thank you').waitFor();
    expect(orders).toMatchObject([{ name: '<b>李</b>', size: 'l' }]);
    expect((await dom('text', { selector: 'p' })).text).toBe('Thank you');

    await tab.goto((await serveSite()).url);
    await expect.poll(() => person.api('bindings')).toMatchObject([{ via: 'extension', suspended: true }]);
    expect([(await dom('text', { selector: 'h1' })).message, await badge()]).toEqual([
      expect.stringMatching(/suspended/),
      'II',
    ]);
    await tab.goto(url);
    await tab.getByText('coder is connected').waitFor();
    expect((await dom('text', { selector: 'h1' })).text).toBe('Order 茶 here');

    await click(popup, 'Revoke');
    await expect.poll(() => person.api('bindings')).toEqual([]);
    await tab.getByText('coder is connected').waitFor({ state: 'detached' });
    await expect.poll(async () => [await sitesWithAccess(), await badge()]).toEqual([[], '']);
  }, 120_000);

  test("an agent calls another page's WebMCP tools, across a restart of Reins, until the tab closes", async () => {
    const first = await connected();
    const tab = await newTab((await serveSite()).url);
    await tab.evaluate(async () => {
      const inputSchema = { type: 'object', properties: { item: { type: 'string' } }, required: ['item'] };
      const register = (name, annotations, execute) =>
        document.modelContext.registerTool({
          name,
          description: `查看 <i>${name}</i>`,
          inputSchema,
          annotations,
          execute,
        });
      await register('stock', { readOnlyHint: true }, ({ item }) => ({ item, left: 3 }));
      await register('buy', undefined, ({ item }) => (document.title = `Bought ${item}`));
    });
    const popup = await clickExtension(tab);
    await click(popup, 'Pair');
    const [, ...offered] = await first.person.api('approvalPreview', { id: (await first.person.card()).id });
    expect(offered).toEqual([{ kind: 'code', label: 'It may use (read)', text: 'stock: 查看 <i>stock</i>' }]);
    await first.person.deny();
    await popup.getByText('The pairing was denied in Reins.').waitFor();
    expect(await first.person.api('bindings')).toEqual([]);

    await click(popup, 'Start again');
    await popup.getByRole('checkbox', { name: /buy/, checked: false }).check();
    expect(await popup.getByRole('checkbox').count()).toBe(2);
    await confirm(popup, tab, first);
    const stock = await invoker(first.agent)('stock', { item: 'tea' });
    expect(stock.response.result.result.data).toEqual({ item: 'tea', left: 3 });
    expect((await invoker(first.agent)('dom.element.text')).code).toBe('SCOPE_NOT_ALLOWED');

    const token = await first.tokenFor('coder');
    await first.plane.close();
    await popup.getByText('is waiting for Reins').waitFor();
    const { person, baseUrl } = await startReins({ dataDir: first.dataDir, workspace: first.workspace });
    await expect.poll(() => person.api('bindings')).toMatchObject([{ connected: true }]);
    const agent = await httpAgent(`${baseUrl}/mcp`, token);
    const buying = await invoker(agent)('buy', { item: 'tea' });
    expect([buying.status, await tab.title()]).toEqual(['pending_approval', 'Orders']);
    await person.approve();
    expect([(await agent.outcome(buying)).status, await tab.title()]).toEqual(['ok', 'Bought tea']);

    await tab.close();
    await expect.poll(() => person.api('bindings')).toEqual([]);
  }, 120_000);
});
