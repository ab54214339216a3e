import { lookup } from 'node:dns/promises';
import { describe, expect, test, vi } from 'vitest';
import { LIMITS, SECOND } from '../../shared/limits.ts';
import { httpServer } from '../support/http-server.ts';
import { startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';

vi.mock('node:dns/promises', { spy: true });

const rule = (effect, where) =>
  `{ effect: ${effect}, action: http/request, where: ${JSON.stringify(where)} }`;
const LOOPBACK = rule('allow', { host: '127.0.0.1' });

async function start(...rules) {
  const reins = await startReins({ policy: `rules: [${rules.join()}]` });
  return { ...reins, fetch: (url, more = {}) => reins.agent.call('http_request', { url, ...more }) };
}

describe('http_request', () => {
  test('is judged by host, method and path, however the path is spelled', async () => {
    const { origin, seen } = await httpServer();
    const { fetch } = await start(
      rule('allow', { host: '127.0.0.1', method: 'GET', path: '/api/**' }),
      rule('deny', { path: '/api/admin/**' }),
    );
    expect(await fetch(`${origin}/api/文?q=1`)).toMatchObject({
      status: 'ok',
      http_status: 200,
      body: 'hello',
    });
    for (const path of [
      '/api/admin',
      '/api/%61dmin/x',
      '/api/x/../admin/x',
      '/api//admin/x',
      '/api/x%2f..%2fadmin/x',
      '/api/admin;a/x',
    ]) {
      expect((await fetch(origin + path)).code, path).toBe('POLICY_DENIED');
    }
    for (const asked of [
      fetch(`${origin}/other`),
      fetch(`${origin}/api/..%2fother`),
      fetch(`${origin}/api/a`, { method: 'post' }),
    ]) {
      expect((await asked).status).toBe('pending_approval');
    }
    expect((await fetch(`${origin}/api/a`, { headers: { Host: 'other' } })).code).toBe('INVALID_PARAMS');
    expect(seen).toHaveLength(1);
  });

  test("needs a private host to be named, in any mode, and never reaches Reins' port", async () => {
    const { port, seen } = await httpServer();
    const { agent, approved, baseUrl } = await startReins({
      mode: 'bypassPermissions',
      policy: `rules: [${rule('allow', { host: '*' })}]`,
    });
    expect((await agent.call('http_request', { url: `http://0x7f.1:${port}/` })).status).toBe(
      'pending_approval',
    );
    expect((await agent.call('http_request', { url: `${baseUrl}/health` })).code).toBe('PROTECTED_PATH');
    expect(seen).toEqual([]);
    expect((await approved('http_request', { url: `http://localhost:${port}/` })).body).toBe('hello');
  });

  test('asks about the address when a public name leads to a private one', async () => {
    const { port, seen } = await httpServer();
    const { fetch, agent, person } = await start(rule('allow', { host: '*.test' }));
    vi.mocked(lookup).mockResolvedValueOnce([{ address: '127.0.0.1', family: 4 }]);
    const call = fetch(`http://app.test:${port}/`);
    expect([(await person.card()).summary, seen]).toEqual([`connect to 127.0.0.1, port ${port}`, []]);
    await person.approve();
    expect((await agent.outcome(await call)).body).toBe('hello');
  });

  test('G7 attaches a credential to its own origin only, unseen, and judges each redirect', async () => {
    const secret = 'the-stored-key';
    const other = await httpServer();
    const own = await httpServer((request, response) =>
      request.url === '/echo'
        ? response.end(request.headers.authorization)
        : response.writeHead(302, { location: other.origin + request.url }).end(),
    );
    const { fetch, person } = await start(LOOPBACK, rule('deny', { port: `${other.port}`, path: '/denied' }));
    const save = (more) => person.api('saveCredential', { name: 'api', origin: own.origin, ...more });
    await expect(save({})).rejects.toThrow('Enter the secret.');
    await expect(save({ secret, origin: `${own.origin}/v1` })).rejects.toThrow(/every path/);
    await save({ secret });
    expect((await fetch(`${own.origin}/echo`)).body).toBe('Bearer [reins-masked:http-api]');
    expect(own.seen[0].headers.authorization).toBe(`Bearer ${secret}`);
    expect((await fetch(other.origin, { credential: 'api' })).code).toBe('INVALID_PARAMS');

    expect(
      await fetch(`${own.origin}/next`, { method: 'POST', body: 'x', headers: { 'x-api-key': 'mine' } }),
    ).toMatchObject({ body: 'hello', url: `${other.origin}/next` });
    expect(await fetch(`${own.origin}/denied`)).toMatchObject({ status: 'denied', code: 'POLICY_DENIED' });
    expect(other.seen).toMatchObject([{ method: 'GET', body: '' }]);
    expect(JSON.stringify([other.seen, await person.traces(), await person.api('origins')])).not.toMatch(
      /the-stored-key|"x-api-key"/,
    );
  });

  test('G7 shows no half token where a body is cut', async () => {
    const { origin } = await httpServer((_, response) =>
      response.end(`${' '.repeat(LIMITS.outputBytes - 30)}ghp_q7Zk2Vd9xLm4Tn8Rb3Wc5Ys1Hf6Gj0Pa9Ue2`),
    );
    const { baseUrl, tokenFor } = await start(LOOPBACK);
    const { invoke, result } = restAt(baseUrl, await tokenFor('script'));
    const answer = await result(await invoke(`http/request?url=${encodeURIComponent(origin)}`));
    expect(JSON.stringify(answer).replace(/ +/g, ' ')).toContain('" [reins-masked:unfinished]"');
  });

  test('G8 is bounded in redirects, size and time', async () => {
    const { origin, seen } = await httpServer(({ url }, response) => {
      if (url === '/loop') response.writeHead(307, { location: '/loop' }).end();
      else response.write(url === '/large' ? 'x'.repeat(LIMITS.outputBytes + 1) : 'x');
    });
    const { fetch, clock } = await start(LOOPBACK);
    expect([(await fetch(`${origin}/loop`)).http_status, seen.length]).toEqual([307, 6]);
    expect(await fetch(`${origin}/large`)).toMatchObject({
      code: 'OUTPUT_LIMIT',
      message: expect.stringMatching(/4 MiB/),
    });
    const slow = fetch(`${origin}/slow`);
    await expect.poll(() => seen).toHaveLength(8);
    clock.advance(30 * SECOND);
    expect((await slow).code).toBe('TIMEOUT');
  });

  test('uses a fallback for idempotent requests while the origin is failing', async () => {
    const [failing, spare] = [
      await httpServer((_, response) => response.writeHead(503).end()),
      await httpServer(),
    ];
    const { fetch, person, clock } = await start(LOOPBACK);
    await person.api('setFallback', { origin: failing.origin, fallback: spare.origin });
    expect([(await fetch(`${failing.origin}/a?b`)).body, (await fetch(`${failing.origin}/c`)).body]).toEqual([
      'hello',
      'hello',
    ]);
    expect((await fetch(`${failing.origin}/d`, { method: 'POST' })).http_status).toBe(503);
    clock.advance(30 * SECOND);
    await fetch(`${failing.origin}/e`);
    expect([failing, spare].map(({ seen }) => seen.map(({ url }) => url).join())).toEqual([
      '/a?b,/d,/e',
      '/a?b,/c,/e',
    ]);
  });
});
