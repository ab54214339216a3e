import { once } from 'node:events';
import { createServer } from 'node:http';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serveTodo } from '../../main/features/demo/todo-server.ts';
import { type Agent, httpAgent } from './agent.ts';
import { BUILD } from './command.ts';
import { which } from './needs.ts';

const ADMIN_TOKEN = 'admin-token-for-tests';

/** One Chromium for the suite. It gives a function that opens a tab in a fresh profile. */
export function useChromium(args: string[] = []) {
  let browser: Browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: which('chromium'), args })));
  afterAll(() => browser.close());
  return async (url: string) => {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    page.setDefaultTimeout(15_000);
    await page.goto(url);
    return page;
  };
}

/** The Todo demo's address. With `backEnd`, it is a tenant of that Reins' gateway. */
export async function startTodo(reins, { backEnd = false, approvals = 'page' } = {}) {
  const gateway = backEnd ? { url: reins.baseUrl, adminToken: ADMIN_TOKEN, tenantId: 'todo' } : undefined;
  const { url, close } = await serveTodo(BUILD, { reinsUrl: reins.baseUrl, approvals, gateway });
  onTestFinished(close);
  const tenants = JSON.stringify({ tenants: [{ id: 'todo', origins: [url] }] });
  if (backEnd) await reins.person.api('configureGateway', { tenants, adminToken: ADMIN_TOKEN });
  return url;
}

export async function servePage(html: string) {
  const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end(html));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const click = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
export const titles = (page: Page) => page.locator('#tasks span').allTextContents();

export async function showCode(page: Page) {
  await click(page, 'Pair an agent');
  return page.locator('reins-widget code').innerText();
}

/** The person enters the page's code in Reins. */
export async function pair(page: Page, reins, { name = 'coder', ...more } = {}) {
  const agent = (await reins.person.api('agents')).find((one) => one.name === name);
  const binding = await reins.person.api('pairPage', {
    code: await showCode(page),
    agentId: agent.id,
    ...more,
  });
  await page.getByText('is connected').waitFor();
  return binding;
}

/** An outside agent claims the page's code, as it would at Pling's gateway. */
export async function claim(page: Page, reins, more = {}) {
  const response = await fetch(`${reins.baseUrl}/v1/agent-sessions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code: await showCode(page), agentId: 'outside', ...more }),
  });
  const { mcpUrl, token } = await response.json();
  expect(response.status).toBe(201);
  await page.getByText('is connected').waitFor();
  return httpAgent(mcpUrl, token);
}

/** Pling's three tools, read from their text as a Pling agent reads them. */
export function surfaceOf({ client }: Agent) {
  const call = async (tool: string, input: object) =>
    JSON.parse((await client.callTool({ name: `pling_surface_${tool}`, arguments: input })).content[0].text);
  const status = ({ requestId }) => call('approval_status', { requestId });
  return {
    status,
    describe: (input = {}) => call('describe', input),
    invoke: (capability: string, input = {}) => call('invoke', { capability, input }),
    async outcome(pending) {
      let last;
      await expect.poll(async () => (last = await status(pending)).state).toBe('done');
      return last;
    },
  };
}
