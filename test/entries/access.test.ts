import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { METHOD_NAMES } from '../../shared/console/contract.ts';
import { DAY, LIMITS } from '../../shared/limits.ts';
import { httpAgent, stdioAgent } from '../support/agent.ts';
import { gitRepo, tempFolder } from '../support/folders.ts';
import { signIn } from '../support/person.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const statusOf = (url, headers = {}, body = '{}') =>
  new Promise((resolve, reject) =>
    request(url, { method: 'POST', headers, agent: false }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(body),
  );
const bearer = (token) => ({ authorization: `Bearer ${token}` });

describe('the HTTP door', () => {
  test('checks the token, Host, Origin and size', async () => {
    const { baseUrl, tokenFor } = await startReins();
    const [url, good] = [`${baseUrl}/mcp`, bearer(await tokenFor('coder'))];
    expect(await statusOf(url)).toBe(401);
    expect(await statusOf(url, bearer('reins_wrong'))).toBe(401);
    expect(await statusOf(url, { ...good, host: 'rebound.example' })).toBe(403);
    expect(await statusOf(url, { ...good, origin: 'http://localhost:3000' })).toBe(403);
    expect(await statusOf(url, { ...good, 'content-length': LIMITS.messageBytes + 1 })).toBe(413);
    expect(await statusOf(url, good, '{')).toBe(400);
  });

  test("refuses an expired token, a revoked one, and another agent's session", async () => {
    const { agent, connect, person, clock, baseUrl, tokenFor } = await startReins();
    const headers = { ...bearer(await tokenFor('other')), 'mcp-session-id': agent.transport.sessionId };
    expect(await statusOf(`${baseUrl}/mcp`, headers)).toBe(404);

    const other = await connect('other');
    await person.api('revokeAgent', { id: (await person.api('agents'))[1].id });
    await expect(other.call('list_files')).rejects.toThrow(/revoked/);
    clock.jump(91 * DAY);
    await expect(agent.call('list_files')).rejects.toThrow(/expired/);
  });

  test('makes each connection a session with a mode of its own', async () => {
    const { agent, connect, person } = await startReins();
    const second = await connect();
    const [{ sessions }] = await person.api('agents');
    expect(sessions.map(({ name }) => name)).toEqual(['coder #1', 'coder #2']);
    await person.api('setSessionMode', { id: sessions[1].id, mode: 'acceptEdits' });
    expect((await agent.call('write_file', { path: 'a', content: '' })).status).toBe('pending_approval');
    expect((await second.call('write_file', { path: 'a', content: '' })).status).toBe('ok');
  });

  test('G5 records a call that is not valid, and says what is wrong with it', async () => {
    const { agent, person } = await startReins();
    expect(await agent.call('run_shell', { cmd: 'ls' })).toMatchObject({
      code: 'INVALID_PARAMS',
      message: expect.stringMatching(/command/),
    });
    expect(await agent.call('ponytail_invoke', { uri: 'ponytail://tool/approve' })).toMatchObject({
      code: 'URI_INVALID',
      layer: 'path',
    });
    expect(await agent.call('approve')).toMatchObject({ code: 'UNKNOWN_TOOL' });
    expect((await person.traces()).map(({ code }) => code)).toEqual([
      'UNKNOWN_TOOL',
      'URI_INVALID',
      'INVALID_PARAMS',
    ]);
  });

  test('lists its tools in a pinned form', async () => {
    const { agent } = await startReins();
    await expect(JSON.stringify((await agent.client.listTools()).tools, null, 2)).toMatchFileSnapshot(
      '../pinned/tools.json',
    );
  });
});

describe('G1 the browser console', () => {
  test("opens to no agent's token", async () => {
    const { baseUrl, agents } = await serve();
    for (const method of METHOD_NAMES)
      expect(await statusOf(`${baseUrl}/console/api/${method}`, bearer(agents.coder))).toBe(401);
    expect((await fetch(`${baseUrl}/console/events`, { headers: bearer(agents.coder) })).status).toBe(401);
    await expect(signIn(`${baseUrl}/#${agents.coder}`)).rejects.toThrow(/new link/);
  });

  test('G7 has a link that works once, and no file holds it or a token', async () => {
    const { consoleUrl, agents, dataDir } = await serve();
    expect(await (await signIn(consoleUrl)).api('approvals')).toEqual([]);
    await expect(signIn(consoleUrl)).rejects.toThrow(/has been used/);
    const stored = readdirSync(dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
      .join();
    expect(stored).toContain('coder');
    expect(stored).not.toContain(agents.coder);
    expect(stored).not.toContain(new URL(consoleUrl).hash.slice(1));
  });
});

describe('reins mcp', () => {
  test('is admitted once, says how to start the app while it is down, and survives its restart', async () => {
    const [dataDir, workspace] = [join(tempFolder(), 'long'.repeat(30)), gitRepo()];
    const agent = await stdioAgent({ dataDir, workspace, name: 'my-editor' });
    const read = () => agent.call('read_file', { path: 'README.md' });
    expect((await agent.client.listTools()).tools.map(({ name }) => name)).toContain('read_file');
    expect(await read()).toMatchObject({
      code: 'APP_NOT_RUNNING',
      message: expect.stringMatching(/`reins`/),
    });

    const first = await serve({ dataDir, agents: [] });
    const held = read();
    expect(await (await first.signIn()).approve()).toMatchObject({ agent: 'my-editor', scope: workspace });
    expect(await held).toMatchObject({ status: 'ok', content: '# Test\n' });

    await first.stop();
    expect(await read()).toMatchObject({ code: 'APP_NOT_RUNNING' });
    await serve({ dataDir, agents: [] });
    expect(await read()).toMatchObject({ status: 'ok' });
  });

  test('does nothing until admitted, and does not ask again once refused', async () => {
    const { dataDir, workspace, person } = await startReins();
    const agent = await stdioAgent({ dataDir, workspace });
    expect(await agent.call('list_files')).toMatchObject({ status: 'denied', code: 'NOT_ADMITTED' });
    await person.deny();
    const again = await stdioAgent({ dataDir, workspace });
    expect((await again.call('list_files')).message).toMatch(/refused to admit/);
    expect(await person.api('approvals')).toEqual([]);
  });

  test("acts as REINS_TOKEN's agent, and passes a cancellation on", async () => {
    const { dataDir, person, tokenFor } = await startReins({ holdMs: 45_000 });
    const agent = await stdioAgent({
      dataDir,
      workspace: tempFolder(),
      env: { REINS_TOKEN: await tokenFor('coder') },
    });
    const cancel = new AbortController();
    agent.call('run_shell', { command: 'touch x' }, { signal: cancel.signal }).catch(() => {});
    expect(await person.card()).toMatchObject({ agent: 'coder' });
    cancel.abort();
    await expect.poll(() => person.traces()).toMatchObject([{ code: 'CANCELLED' }]);
  });

  test('G8 refuses a message over the limit and carries on', async () => {
    const { dataDir, workspace, tokenFor } = await startReins();
    const agent = await stdioAgent({ dataDir, workspace, env: { REINS_TOKEN: await tokenFor('coder') } });
    await expect(
      agent.call('write_file', { path: 'a', content: 'x'.repeat(LIMITS.messageBytes) }),
    ).rejects.toThrow(/32 MiB/);
    expect(await agent.call('list_files')).toMatchObject({ status: 'ok' });
  });
});

test('the port, tokens, modes and traces survive a restart', async () => {
  const first = await serve({ args: ['--port', '0', '--mode', 'acceptEdits'] });
  const { trace_id } = await (await first.connect()).call('list_files');
  expect(await first.stop()).toBe(0);

  const second = await serve({ dataDir: first.dataDir, agents: [], args: [] });
  expect(second.mcpUrl).toBe(first.mcpUrl);
  expect(await (await second.signIn()).traces()).toMatchObject([{ trace_id }]);
  const agent = await httpAgent(second.mcpUrl, first.agents.coder);
  expect(await agent.call('write_file', { path: 'a', content: '' })).toMatchObject({ status: 'ok' });
});
