import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { Agent, fetch as fetchWith } from 'undici';
import { describe, expect, test } from 'vitest';
import { ALLOW_SERVERS } from '../fixtures/servers/launch.ts';
import { modernServer } from '../fixtures/servers/modern.js';
import { protectedServer, rawServer, serveWeb, startProxy } from '../fixtures/servers/remote.ts';
import { tempFolder } from '../support/folders.ts';
import { KEYRING_PROGRAMS, startKeyring } from '../support/keyring.ts';
import { needs } from '../support/needs.ts';
import { startPlane, startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const http = (url, headers) => ({ type: 'http', url, headers });
const textOf = async ({ client }, name, args = {}) =>
  (await client.callTool({ name, arguments: args })).content[0].text;
const tool = (name, more) => ({ name, inputSchema: { type: 'object' }, ...more });

/** What the person's browser does. */
async function signIn(person, { caFile }) {
  const { url } = await person.api('signInToServer', { name: 'far' });
  const dispatcher = new Agent({ connect: { ca: caFile && readFileSync(caFile) } });
  const reply = await fetchWith(url, { dispatcher });
  return { text: await reply.text(), callback: reply.url };
}

describe('signing in', () => {
  test.runIf(needs('OAuth with a keychain', { ...KEYRING_PROGRAMS, openssl: 'openssl' }))(
    'G7 lasts across the expiry of a token and a restart, and no file holds a token',
    async () => {
      const [far, keyring] = await Promise.all([protectedServer({ tls: true }), startKeyring()]);
      const setup = {
        dataDir: tempFolder({ 'policy.yaml': ALLOW_SERVERS }),
        env: { ...keyring.env, SSL_CERT_FILE: far.caFile },
      };
      const first = await serve(setup);
      const person = await first.signIn();
      await person.api('addServer', { name: 'far', launch: http(far.url) });
      expect(await person.api('servers')).toMatchObject([{ signIn: 'needed', tools: [] }]);
      const { text, callback } = await signIn(person, far);
      expect(text).toMatch(/is signed in to far/);
      expect((await fetch(callback)).status).toBe(400);
      expect(await person.api('servers')).toMatchObject([{ signIn: 'done', state: 'running', changes: [] }]);

      const agent = await first.connect();
      far.expire();
      const answers = await Promise.all([1, 2, 3].map((n) => textOf(agent, 'far__whence', { n })));
      expect([answers, far.issued.length]).toEqual([Array(3).fill(expect.stringMatching(/^"00-/)), 2]);

      await first.stop();
      far.expire();
      const second = await serve({ ...setup, workspace: first.workspace });
      expect(await textOf(await second.connect(), 'far__whence')).toMatch(/^"00-/);
      const files = readdirSync(setup.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      const stored = files
        .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
        .join();
      for (const { access_token, refresh_token } of far.issued)
        expect([stored.includes(access_token), stored.includes(refresh_token)]).toEqual([false, false]);
    },
  );

  test('is asked for again once the server has revoked it, and its tokens follow no other address', async () => {
    const far = await protectedServer();
    const { person, agent } = await startReins({ policy: ALLOW_SERVERS });
    await person.api('addServer', { name: 'far', launch: http(far.url) });
    await signIn(person, far);
    far.revoke();
    expect((await agent.call('far__whence')).message).toMatch(/must sign in/);
    expect((await person.api('status')).alerts).toMatchObject([{ id: 'server/far/sign-in' }]);
    await signIn(person, far);
    expect(await textOf(agent, 'far__whence')).toMatch(/^"00-/);
    expect((await person.api('status')).alerts).toEqual([]);

    const sent = new Set();
    const handler = createMcpHandler(modernServer);
    const other = await serveWeb(
      (request) => (sent.add(request.headers.get('authorization')), handler.fetch(request)),
    );
    await person.api('updateServer', { name: 'far', launch: http(other.origin) });
    await agent.call('far__whence');
    expect([...sent]).toEqual([null]);
  });

  test('can be finished in any open tab, and after the service has forgotten Reins', async () => {
    const far = await protectedServer();
    const { person, agent, plane, dataDir } = await startReins({ policy: ALLOW_SERVERS });
    await person.api('addServer', { name: 'far', launch: http(far.url) });
    const begin = async () => (await person.api('signInToServer', { name: 'far' })).url;
    const [first, second] = [await begin(), await begin()];
    expect([(await fetch(first)).status, (await fetch(second)).status]).toEqual([200, 400]);
    await begin();
    far.expire();
    expect(await textOf(agent, 'far__whence')).toMatch(/^"00-/);

    far.forgetClients();
    await person.api('signOutOfServer', { name: 'far' });
    expect((await signIn(person, far)).text).toMatch(/is signed in/);

    // With no keychain, the tokens are gone after a restart.
    await plane.close();
    const restarted = await startPlane({ dataDir });
    expect(await restarted.person.api('servers')).toMatchObject([{ signIn: 'needed' }]);
    expect((await signIn(restarted.person, far)).text).toMatch(/is signed in/);
  });

  test('is no longer asked for once the server is given a token that it takes', async () => {
    const far = await protectedServer();
    const { person } = await startReins();
    await person.api('addServer', { name: 'far', launch: http(far.url) });
    const launch = http(far.url, { Authorization: 'Bearer plum-orchard-71' });
    await expect(person.api('updateServer', { name: 'far', launch })).rejects.toThrow(/did not accept/);
    far.accept('plum-orchard-71');
    await person.api('updateServer', { name: 'far', launch });
    expect(await person.api('servers')).toMatchObject([{ signIn: undefined, state: 'running' }]);
    expect((await person.api('status')).alerts).toEqual([]);
  });

  test('takes a client that a person has registered, and says when one is needed', async () => {
    const far = await protectedServer({ registers: false });
    const { person } = await startReins();
    await person.api('addServer', { name: 'far', launch: http(far.url) });
    await expect(signIn(person, far)).rejects.toThrow(/Register an OAuth client/);
    await person.api('updateServer', { name: 'far', launch: http(far.url), oauthClient: { id: 'ours' } });
    expect((await signIn(person, far)).text).toMatch(/is signed in/);
  });

  test('a 401 with no sign-in says what is wrong', async () => {
    const { origin } = await serveWeb(
      ({ method }) => new Response(null, { status: method === 'POST' ? 401 : 404 }),
    );
    const { person } = await startReins();
    const add = (headers) => person.api('addServer', { name: 'far', launch: http(origin, headers) });
    await expect(add({})).rejects.toThrow(/asks for a credential \(HTTP 401\).*Authorization header/);
    await expect(add({ Authorization: 'Bearer wrong-token-1' })).rejects.toThrow(
      /did not accept the credential \(HTTP 401\)/,
    );
  });
});

test.runIf(needs('TLS', { openssl: 'openssl' }))(
  "the user's proxy and certificate authority are used",
  async () => {
    const handler = createMcpHandler(modernServer);
    const [{ port, caFile }, proxy] = await Promise.all([
      serveWeb(handler.fetch, { tls: true }),
      startProxy(),
    ]);
    const add = async (env) => {
      const { person } = await startReins({ env: { https_proxy: proxy.url, no_proxy: '', ...env } });
      await person.api('addServer', { name: 'far', launch: http(`https://mcp.test:${port}/mcp`) });
    };
    await expect(add({})).rejects.toThrow(/certificate/);
    await add({ NODE_EXTRA_CA_CERTS: caFile });
    expect(new Set(proxy.asked)).toEqual(new Set([`mcp.test:${port}`]));
  },
);

describe('a list of tools', () => {
  async function listing(lists, name = 'raw') {
    const reins = await startReins({ policy: ALLOW_SERVERS });
    await reins.person.api('addServer', { name, launch: await rawServer(lists) });
    const { tools } = await reins.agent.client.listTools();
    return { ...reins, theirs: tools.filter((listed) => listed.name.includes('__')) };
  }

  test('is judged tool by tool', async () => {
    const tools = [
      tool('dangling', { outputSchema: { type: 'object', properties: { a: { $ref: '#/$defs/gone' } } } }),
      tool('anything', { inputSchema: { type: 'object', properties: { value: true } } }),
      tool('broken', { inputSchema: 'none' }),
    ];
    const { theirs, person, agent } = await listing(() => ({ tools }));
    expect(theirs).toEqual([
      tool('raw__dangling'),
      tool('raw__anything', { inputSchema: { type: 'object', properties: { value: {} } } }),
    ]);
    expect((await person.api('servers'))[0].unusable).toEqual([
      { name: 'broken', problem: 'Its inputSchema must be a set of named fields.' },
    ]);
    expect(await textOf(agent, 'raw__dangling')).toBe('dangling');
  });

  test.each([
    [
      'goes on after an empty cursor',
      (cursor) => (cursor === '' ? { tools: [tool('b')] } : { tools: [tool('a')], nextCursor: '' }),
    ],
    [
      'ends where an empty cursor means the end',
      (cursor) => (cursor ? { tools: [tool('b')], nextCursor: '' } : { tools: [tool('a')], nextCursor: '2' }),
    ],
  ])('%s', async (_, lists) => {
    expect((await listing(lists)).theirs.map(({ name }) => name)).toEqual(['raw__a', 'raw__b']);
  });

  test('has only names that model providers take, each leading to its own tool', async () => {
    const names = [`${'x'.repeat(45)}1`, `${'x'.repeat(45)}2`, 'files.read', 'files/read'];
    const { theirs, agent } = await listing(
      () => ({ tools: names.map((name) => tool(name)) }),
      's'.repeat(19),
    );
    for (const { name } of theirs) expect(`mcp__reins__${name}`).toMatch(/^[\w-]{1,64}$/);
    expect(await Promise.all(theirs.map(({ name }) => textOf(agent, name)))).toEqual(names);
  });
});
