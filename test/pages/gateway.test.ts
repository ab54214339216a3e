import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../shared/limits.ts';
import { httpAgent, stdioAgent } from '../support/agent.ts';
import { tempFolder } from '../support/folders.ts';
import {
  ADMIN_TOKEN,
  backEndSession,
  localSession,
  mockPage,
  openSocket,
  ORIGIN,
  post,
  SCOPE,
  TENANTS,
} from '../support/mock-page.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const admin = { authorization: `Bearer ${ADMIN_TOKEN}` };
const failure = (status, code) => ({ status, error: { code, message: expect.any(String) } });

async function withPage(setup = {}, sessionOptions = {}) {
  const reins = await startReins(setup);
  await reins.person.api('configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
  const session = await backEndSession(reins.baseUrl, sessionOptions);
  const page = await mockPage(session);
  const claim = async (more = {}) =>
    post(session.agentSessionsUrl, { code: more.code ?? (await page.code()), agentId: 'coder', ...more });
  return { ...reins, session, page, claim };
}

/** Calls a tool as Pling's agents do, with no `initialize`, and parses its text. */
async function rpc({ mcpUrl, token }, name, args = {}) {
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  const { status, result, error } = await post(mcpUrl, body, { authorization: `Bearer ${token}` });
  return result ? JSON.parse(result.content[0].text) : { status, error };
}

describe('the embedded gateway', () => {
  test('serves a Pling page and back end from --gateway-config, and keeps their pairing across a restart', async () => {
    const config = join(tempFolder({ 'tenants.json': `\uFEFF// Ours\r\n${TENANTS}` }), 'tenants.json');
    const start = (dataDir, port) =>
      serve({
        dataDir,
        agents: [],
        args: ['--gateway-config', config, '--hold', '0', '--port', port],
        env: { SURFACE_ADMIN_TOKEN: ADMIN_TOKEN },
      });
    const first = await start(tempFolder(), '0');
    const session = await backEndSession(first.baseUrl);
    expect(session).toMatchObject({
      status: 201,
      token: expect.stringMatching(/^plg_page_[\w-]{32}$/),
      scope: SCOPE,
    });
    const pairing = await (await mockPage(session)).askForCode();
    expect(pairing).toMatchObject({
      status: 201,
      code: expect.stringMatching(/^[0-9A-F]{12}$/),
      tenantName: 'Todo',
    });
    const claim = await post(session.agentSessionsUrl, {
      code: ` ${pairing.code.toLowerCase()} `,
      agentId: 'helper',
    });
    expect(claim).toMatchObject({
      status: 201,
      tenantId: 'demo',
      pageSessionId: session.pageSessionId,
      agentId: 'helper',
      scope: SCOPE,
    });
    await first.stop();

    await start(first.dataDir, new URL(first.baseUrl).port);
    const page = await mockPage(session);
    expect(page.received.map(({ type }) => type)).toEqual(['agent_session', 'hello_ack']);
    expect((await rpc(claim, 'pling_surface_describe')).capabilities).toHaveLength(4);
    const listed = await (await fetch(`${first.baseUrl}/admin/sessions`, { headers: admin })).json();
    expect(listed.pageSessions).toMatchObject([
      { connected: true, activeAgentSessionId: claim.agentSessionId },
    ]);
  });

  test("G6 gives a claimed token Pling's three tools and nothing else, by any door", async () => {
    const { claim, dataDir, workspace } = await withPage({ mode: 'bypassPermissions' });
    const { mcpUrl, token } = await claim();
    for (const guest of [
      await httpAgent(mcpUrl, token),
      await stdioAgent({ dataDir, workspace, env: { REINS_TOKEN: token } }),
    ]) {
      expect((await guest.client.listTools()).tools.map(({ name }) => name).join()).toBe(
        'pling_surface_describe,pling_surface_invoke,pling_surface_approval_status',
      );
      expect(await guest.call('read_file', { path: 'README.md' })).toMatchObject({
        code: 'SCOPE_NOT_ALLOWED',
      });
    }
  });

  test('keeps a delete pending, as JSON, until the person in the page approves, with no second prompt', async () => {
    const { claim, page, person, notices } = await withPage();
    const agent = await claim();
    const pending = await rpc(agent, 'pling_surface_invoke', {
      capability: 'delete',
      input: { record: 't1' },
    });
    expect(pending).toMatchObject({
      state: 'pending_approval',
      capability: 'delete',
      approval: { kind: 'danger', args: { record: 't1' } },
    });
    const card = await person.card();
    expect(card).toMatchObject({
      waitingInPage: true,
      agent: 'guest:coder',
      summary: 'use delete on “Buy milk” in Todo',
    });
    expect(notices.at(-1).title).toBe('Waiting in the page');
    expect(await person.api('decide', { id: card.id, outcome: 'approved' })).toEqual({ decided: false });
    const status = () => rpc(agent, 'pling_surface_approval_status', { requestId: pending.requestId });
    expect((await status()).state).toBe('pending_approval');

    page.prompts.shift()(true);
    await expect.poll(status).toMatchObject({
      state: 'done',
      capability: 'delete',
      response: { ok: true, result: { result: { ok: true } } },
    });
    expect([...page.tasks.keys()]).toEqual(['t2']);
    expect(await person.api('approvals')).toEqual([]);
    expect((await person.traces())[0]).toMatchObject({
      scope: ORIGIN,
      decision: { outcome: 'approved', channel: 'page', reviewer: 'user-1' },
    });
    expect(await rpc(agent, 'pling_surface_approval_status', { requestId: 'other' })).toMatchObject({
      state: 'not_found',
    });
  });

  test('pairs only while the socket is up, once for each code, and never wider than the page', async () => {
    const { baseUrl, session, page, claim } = await withPage();
    const offline = await backEndSession(baseUrl);
    expect(await post(offline.pairingUrl, { pageToken: offline.token }, { origin: ORIGIN })).toEqual(
      failure(409, 'PAGE_NOT_CONNECTED'),
    );
    const code = await page.code();
    for (const scope of [['admin'], ['*'], ['delete']])
      expect(await claim({ code, scope })).toEqual(failure(403, 'SCOPE_NOT_ALLOWED'));
    expect(await claim({ code, scope: [] })).toEqual(failure(400, 'SCOPE_REQUIRED'));
    const { agentSessionId } = await post(session.agentSessionsUrl, {
      code,
      agentId: 'a',
      scope: ['delete@t1'],
    });
    expect(agentSessionId).toMatch(/^as_/);
    expect(await claim({ code })).toEqual(failure(404, 'PAIRING_INVALID'));
    expect(await claim()).toEqual(failure(409, 'AGENT_SESSION_ACTIVE'));
  });

  test('ends codes, agent sessions and page sessions on time', async () => {
    const { clock, page, claim, session } = await withPage({}, { ttlMs: 2 * HOUR });
    const code = await page.code();
    clock.jump(2 * MINUTE);
    expect(await claim({ code })).toEqual(failure(404, 'PAIRING_INVALID'));

    const short = await claim({ ttlMs: HOUR });
    clock.jump(HOUR);
    expect(await rpc(short, 'pling_surface_describe')).toEqual(failure(401, 'AGENT_SESSION_INVALID'));
    const long = await claim({ ttlMs: 20 * HOUR });
    expect(long.expiresAt).toBe(session.expiresAt);
    clock.advance(HOUR);
    expect(await page.closed).toBe(4003);
    expect((await rpc(long, 'pling_surface_describe')).status).toBe(401);
    expect((await once(openSocket(session), 'close'))[0]).toBe(4003);
  });

  test('revoking kills the token, tells the page and keeps its data', async () => {
    const { claim, page, session, baseUrl, person } = await withPage();
    const agent = await claim();
    await rpc(agent, 'pling_surface_invoke', { capability: 'wipe' });
    const revoke = () =>
      post(
        `${session.agentSessionsUrl}/revoke`,
        { pageToken: session.token, agentSessionId: agent.agentSessionId },
        { origin: ORIGIN },
      );
    expect([await revoke(), await revoke()]).toMatchObject(
      Array(2).fill({ status: 200, revokedAt: expect.any(Number) }),
    );
    expect((await rpc(agent, 'pling_surface_describe')).status).toBe(401);
    await expect.poll(() => page.received.at(-1)).toMatchObject({ type: 'agent_session', action: 'closed' });
    expect([await person.api('approvals'), page.tasks.size]).toEqual([[], 2]);

    await fetch(`${baseUrl}/admin/page-sessions/${session.pageSessionId}`, {
      method: 'DELETE',
      headers: admin,
    });
    expect(await page.closed).toBe(4002);
  });

  test('G8 limits guessing, and a person can still pair', async () => {
    const { session, page, person } = await withPage();
    const guess = async (code) => (await post(session.agentSessionsUrl, { code, agentId: 'a' })).status;
    for (let n = 0; n < 30; n++) expect(await guess(`${n}`)).toBe(404);
    const code = await page.code();
    expect(await guess(code)).toBe(429);
    expect(
      await person.api('pairPage', { code, agentId: (await person.api('agents'))[0].id }),
    ).toHaveProperty('id');
  });

  test('refuses a wrong Origin, a wrong admin token and a bad body', async () => {
    const { session, baseUrl } = await withPage();
    const origin = 'https://other.example';
    expect(String((await once(openSocket(session, origin), 'error'))[0])).toMatch(/403/);
    expect(await post(session.pairingUrl, { pageToken: session.token }, { origin })).toEqual(
      failure(403, 'ORIGIN_NOT_ALLOWED'),
    );
    expect(await post(session.pairingUrl, { pageToken: session.token })).toEqual(
      failure(403, 'ORIGIN_REQUIRED'),
    );
    expect(await post(session.agentSessionsUrl, { code: 'A', agentId: 'a' }, { origin })).toEqual(
      failure(403, 'ORIGIN_NOT_ALLOWED'),
    );
    const url = `${baseUrl}/v1/page-sessions`;
    expect(await post(url, {})).toEqual(failure(401, 'UNAUTHORIZED'));
    expect(await post(url, {}, { authorization: 'Bearer no' })).toEqual(failure(401, 'ADMIN_UNAUTHORIZED'));
    expect(await post(url, [], admin)).toEqual(failure(400, 'INVALID_JSON'));
    expect(await post(url, { pad: 'x'.repeat(70_000) }, admin)).toEqual(failure(413, 'BODY_TOO_LARGE'));
    expect(await backEndSession(baseUrl, { tenantId: 'none' })).toEqual(failure(404, 'UNKNOWN_TENANT'));
    const preflight = await fetch(session.pairingUrl, { method: 'OPTIONS', headers: { origin: ORIGIN } });
    expect([preflight.status, preflight.headers.get('access-control-allow-origin')]).toEqual([204, ORIGIN]);
  });

  test('closes only the socket that sends something malformed or too large', async () => {
    const { baseUrl, claim } = await withPage();
    const agent = await claim();
    const deep = `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`;
    for (const [message, code] of [
      ['{', 1003],
      ['[]', 1003],
      [deep, 1003],
      [Buffer.from('{}'), 1003],
      ['{"type":"hello"}', 1002],
      [' '.repeat(600_000), 1009],
    ]) {
      const other = await mockPage(await backEndSession(baseUrl));
      other.socket.send(message);
      expect(await other.closed).toBe(code);
    }
    expect((await rpc(agent, 'pling_surface_describe')).status).toBe('ok');
  });

  test('gives a page that nobody paired nothing', async () => {
    const { baseUrl, person, notices } = await startReins();
    const session = await localSession(baseUrl);
    const page = await mockPage(session);
    page.send({ type: 'approval_pending', requestId: 'x', approval: {} });
    expect(await post(session.agentSessionsUrl, { code: await page.code(), agentId: 'me' })).toEqual(
      failure(404, 'PAIRING_INVALID'),
    );
    expect([await person.api('approvals'), await person.api('bindings'), notices]).toEqual([[], [], []]);
  });

  test('G7 keeps tokens and codes out of the data folder, even when an agent sends them', async () => {
    const { claim, page, session, dataDir, plane } = await withPage({ mode: 'bypassPermissions' });
    const code = await page.code();
    const agent = await claim({ code });
    const secrets = [code, agent.token, session.token, ADMIN_TOKEN];
    await rpc(agent, 'pling_surface_invoke', {
      capability: 'add_task',
      input: { title: `note ${secrets.join(' ')}` },
    });
    const described = JSON.stringify(await rpc(agent, 'pling_surface_describe'));
    await plane.close();
    const stored = readdirSync(dataDir, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => readFileSync(join(dataDir, name), 'latin1'))
      .join();
    expect(stored).toContain('note [reins-masked');
    for (const secret of secrets) expect(stored + described).not.toContain(secret);
  });
});
