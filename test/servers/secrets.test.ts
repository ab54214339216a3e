import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ALLOW_SERVERS, fixtureServer } from '../fixtures/servers/launch.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const everythingIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
    .join();

test('G7: a server gets its own secrets and no others, and they are never stored, shown or told', async () => {
  const server = fixtureServer({
    args: [
      '--api-key',
      'hush-in-argument',
      '--token=hush-after-equals',
      'Authorization: Bearer hush-in-header',
    ],
    env: {
      API_TOKEN: 'hush-in-variable',
      DATABASE: 'postgres://app:hush-in-url@db/app',
      REGION: 'eu-west-1',
    },
  });
  const { plane, person, agent, dataDir, workspace } = await startReins({
    policy: ALLOW_SERVERS,
    env: { OURS: 'x' },
  });
  await person.api('addServer', { name: 'fx', launch: server.launch });
  const { content } = await agent.client.callTool({ name: 'fx__reveal' });
  const { env, argv } = JSON.parse(content[0].text);
  expect(env).toMatchObject({ API_TOKEN: '[reins-masked:mcp.fx.API_TOKEN]', REGION: 'eu-west-1' });
  expect(env).not.toHaveProperty('OURS');
  expect(argv.at(-1)).toBe('Authorization: Bearer [reins-masked:mcp.fx.arg5]');
  await expect.poll(async () => (await person.api('servers'))[0].stderr).toContain('eu-west-1');
  const [view] = await person.api('servers');
  expect(JSON.stringify([content, view])).not.toContain('hush-');
  await plane.close();
  expect(everythingIn(dataDir)).toContain('eu-west-1');
  expect(everythingIn(dataDir)).not.toContain('hush-');

  const bare = await startReins({ dataDir, workspace });
  expect((await bare.agent.call('fx__greet')).message).toContain('REINS_SECRET_MCP_FX_ARG3');
  await bare.plane.close();
  const given = Object.fromEntries(view.variables.map((name) => [name, 'hush-again']));
  const again = await startReins({ dataDir, workspace, env: given });
  expect((await again.agent.client.callTool({ name: 'fx__greet' })).content[0].text).toBe('hello');
});

test('G7: with a keychain, secrets outlast a restart and go with their server', async () => {
  const held = new Map<string, string>();
  const keychain = {
    get: async (account) => held.get(account),
    set: async (account, secret) => void held.set(account, secret),
    delete: async (account) => void held.delete(account),
  };
  const options = { findKeychain: async () => keychain };
  const { plane, person, dataDir, workspace } = await startReins({ policy: ALLOW_SERVERS }, options);
  await person.api('addServer', { name: 'fx', launch: fixtureServer({ env: { KEY: 'hush-hush' } }).launch });
  await plane.close();
  expect([...held.values()]).toContain('hush-hush');

  const again = await startReins({ dataDir, workspace }, options);
  const { content } = await again.agent.client.callTool({ name: 'fx__reveal' });
  expect(JSON.parse(content[0].text).env.KEY).toBe('[reins-masked:mcp.fx.KEY]');
  await again.person.api('removeServer', { name: 'fx' });
  expect([...held.values()]).not.toContain('hush-hush');
});

test('G7: a credential follows no redirect, and goes neither to plain HTTP nor to Reins', async () => {
  const { person, baseUrl } = await startReins();
  const seen = [];
  const mock = createServer(({ url, headers }, response) => {
    seen.push([url, headers.authorization]);
    response.writeHead(307, { location: '/elsewhere' }).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void mock.close());
  await once(mock, 'listening');
  const { port } = mock.address();
  const headers = { Authorization: 'Bearer hush-in-header' };
  const add = (url: string) =>
    person.api('addServer', { name: 'web', launch: { type: 'http', url, headers } });

  await expect(add(`http://127.0.0.1:${port}/mcp`)).rejects.toThrow('redirect');
  await expect(add(`http://127.0.0.1:${port}/mcp?key=1`)).rejects.toThrow('query');
  await expect(add(`${baseUrl}/mcp`)).rejects.toThrow('Reins itself');
  expect(seen).toEqual([['/mcp', 'Bearer hush-in-header']]);
  // Listing candidates connects to nothing.
  const text = JSON.stringify({ servers: { web: { url: 'http://mcp.invalid/mcp', headers } } });
  expect((await person.api('serverCandidates', { source: { text } }))[0].problem).toContain('HTTPS');
});

const CONFIGS = {
  '.claude.json': `{"projects": {"/no/such/app": {"mcpServers": {"reins": {"command": "x"},
    "my notes": {"command": "notes", "args": ["--port", 80], "env": {"KEY": "\${NOTES}"}}}}}}`,
  '.gemini/settings.json': `// Mine.
    {"mcpServers": {"gate": {"command": "/opt/reins.cjs", "args": ["mcp"]},
    "my.notes": {"command": "notes", "args": ["--port", "\${PORT_NUMBER:-80}"], "env": {"KEY": "$NOTES"},},}}`,
  '.config/Code/User/mcp.json': `{"servers": {"my-notes":
    {"type": "stdio", "command": "notes", "args": ["--port", "80"], "env": {"KEY": "\${env:NOTES}"}}}}`,
  '.codex/config.toml': `# Mine.\n[mcp_servers.my-notes]\ncommand = "notes"\nargs = ["--port", "80"]\nenv = { KEY = "hush-hush" }\n`,
};

test("each client's config gives the same server, with or without a BOM and CRLF, and never Reins", async () => {
  const home = tempFolder(CONFIGS);
  const { person } = await startReins({ env: { HOME: home, NOTES: 'hush-hush' } });
  const found = await person.api('serverConfigs');
  expect(found.map(({ client }) => client)).toEqual(['Claude Code', 'Codex', 'Gemini CLI', 'VS Code']);
  for (const { file } of found) {
    const text = `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`;
    for (const source of [{ file }, { text }])
      expect(await person.api('serverCandidates', { source })).toEqual([
        { name: 'my-notes', shown: 'notes --port 80\nKEY=[secret]' },
      ]);
  }
});

test('an import names what is wrong, and runs only what was shown', async () => {
  const { person } = await startReins();
  const server = fixtureServer();
  const config = (args) =>
    JSON.stringify({ mcpServers: { fx: { ...server.launch, args, timeout: 90_000 } } });
  const folder = tempFolder({ 'mcp.json': config(['other.js']) });
  const source = { file: join(folder, 'mcp.json') };
  const candidates = (from) => person.api('serverCandidates', { source: from });
  await expect(candidates({ text: '{\n"servers": {,}' })).rejects.toThrow('line 2');
  await expect(candidates({ text: '\nkey = "hush' })).rejects.toThrow(/^The pasted text, line 2: [\w ]+\.$/);
  const [asking] = await candidates({
    text: '"servers": {"a": {"command": "a", "env": {"K": "${input:key}"}}}',
  });
  expect(asking.problem).toContain('${input:key}');

  const script = JSON.stringify({
    servers: { a: { command: 'sh', args: ['-c', 'KEY=hush-hush; echo more'] } },
  });
  expect((await candidates({ text: script }))[0].problem).toContain('cannot show all');

  const [before] = await candidates(source);
  writeFiles(folder, { 'mcp.json': config(server.launch.args) });
  await expect(person.api('importServer', { source, ...before })).rejects.toThrow('has changed');
  expect(server.pids()).toEqual([]);
  await person.api('importServer', { source, ...(await candidates(source))[0] });
  expect(await person.api('servers')).toMatchObject([
    { name: 'fx', entry: { timeoutS: 90 }, state: 'running' },
  ]);
  expect((await candidates(source))[0].problem).toContain('already');
});
