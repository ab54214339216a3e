import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readConfig } from '../../main/features/servers/client-configs.ts';
import { ALLOW_SERVERS, fixtureServer } from '../fixtures/servers/launch.ts';
import { readText, tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

describe('importing', () => {
  test("keeps what a project's config says, or says why not", async () => {
    const { command, args, env } = fixtureServer().launch;
    const entry = { command, args, env };
    const mcpServers = {
      some: { ...entry, excludeTools: ['crash'], envFile: 'server.env', autoApprove: [] },
      few: { ...entry, enabled_tools: ['greet', 'point'], disabled_tools: ['point'] },
      off: { ...entry, disabled: true },
      boxed: { ...entry, sandboxEnabled: true },
    };
    const project = tempFolder({
      '.mcp.json': JSON.stringify({ mcpServers }),
      'server.env': '\uFEFFREGION=north\r\n',
    });
    const { person, agent } = await startReins();
    const source = { file: join(project, '.mcp.json') };
    const found = await person.api('serverCandidates', { source });
    expect(found).toMatchObject([
      {
        shown: expect.stringContaining(
          `\nin ${project}\nWithout the tools: crash\nNot imported, as Reins has no such setting: autoApprove`,
        ),
      },
      { shown: expect.stringContaining('Only the tools: greet, point') },
      { problem: expect.stringContaining('switched off') },
      { problem: expect.stringContaining('sandbox') },
    ]);
    expect(found[0].shown).toContain('\nREGION=north\n');
    for (const { name, shown } of found.slice(0, 2))
      await person.api('importServer', { source, name, shown });
    const names = (await agent.client.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => /^few__|crash/.test(name))).toEqual(['few__greet']);
    expect((await agent.call('some__crash')).code).toBe('UNKNOWN_TOOL');
  });

  test('reads what each client keeps beside its servers, or spells in its own way', () => {
    const read = (config) => readConfig({ text: JSON.stringify(config) }, { HOME: tempFolder(), KEY: 'k' });
    const [x, url] = [{ command: 'x' }, 'https://example.com/mcp'];
    const off = { problem: expect.stringContaining('switched off') };
    const mcpServers = { a: x, b: x, c: { httpUrl: url, headers: { Authorization: 'Bearer $KEY' } } };
    expect(read({ mcp: { allowed: ['b', 'c'], excluded: ['b'] }, mcpServers })).toMatchObject([
      off,
      off,
      { entry: { launch: { headers: { Authorization: 'Bearer k' } } } },
    ]);
    expect(read({ projects: { '/': { mcpServers: { x }, disabledMcpServers: ['x'] } } })).toMatchObject([
      off,
    ]);
    const [{ entry }] = read({ servers: { x: { ...x, env: { A: null }, env_vars: ['KEY', 'UNSET'] } } });
    expect(entry.launch.env).toEqual({ KEY: 'k' });
    const mcp = {
      db: { type: 'remote', url, oauth: false },
      filed: { type: 'local', command: ['x'], environment: { KEY: '{file:~/key}' } },
    };
    expect(read({ mcp, tools: { db_drop: false, 'db_set*': false, db_get: true } })).toMatchObject([
      { entry: { exceptTools: ['drop'] }, ignored: ['tools.db_set*'] },
      { problem: expect.stringContaining('another file') },
    ]);
  });

  test("G7 can take the entry out of the client's config, as previewed, and keeps a copy", async () => {
    const { launch } = fixtureServer({ env: { API_TOKEN: 'plum-orchard-71' } });
    const config = (servers) =>
      `{\r\n  // Ours\r\n  "mcpServers": {${servers}\r\n    "other": { "command": "x" }\r\n  }\r\n}\r\n`;
    const before = config(`\r\n    "my notes": ${JSON.stringify(launch)},`);
    const project = tempFolder({ '.mcp.json': before });
    const { person, dataDir } = await startReins();
    const [file, name] = [join(project, '.mcp.json'), 'my-notes'];
    const [{ shown }] = await person.api('serverCandidates', { source: { file } });
    const { diff, digest } = await person.api('clientEntryRemoval', { file, name });
    expect([diff.patch.includes('my notes'), diff.patch.includes('plum')]).toEqual([true, false]);
    await expect(person.api('removeClientEntry', { file, name, digest })).rejects.toThrow(/no server named/);

    await person.api('importServer', { source: { file }, name, shown });
    writeFiles(project, { '.mcp.json': before.replace('"stdio"', '"stdio","timeout":1') });
    await expect(person.api('removeClientEntry', { file, name, digest })).rejects.toThrow(/has changed/);
    writeFiles(project, { '.mcp.json': before });
    await person.api('removeClientEntry', { file, name, digest });
    expect(readText(project, '.mcp.json')).toBe(config(''));
    const backups = join(dataDir, 'client-backups');
    expect(readdirSync(backups).map((copy) => readText(backups, copy))).toContain(before);
  });
});

test('a server is edited in place: it keeps its secrets and pins, and a change that fails changes nothing', async () => {
  const { person, agent } = await startReins({ policy: ALLOW_SERVERS });
  const server = fixtureServer({ env: { API_TOKEN: 'plum-orchard-71' } });
  await person.api('addServer', { name: 'fx', launch: server.launch });
  const [{ entry }] = await person.api('servers');
  const edited = (change) =>
    person.api('updateServer', { ...entry, timeoutS: 5, launch: { ...entry.launch, ...change } });
  await expect(edited({ command: 'no-such-server' })).rejects.toThrow(/fx was not changed/);
  await expect(edited({ env: { OTHER: '[secret]' } })).rejects.toThrow('Enter the secret in OTHER again.');
  expect(await person.api('servers')).toMatchObject([{ entry, state: 'running' }]);

  server.write('description', 'Changed.');
  await edited({ env: { ...entry.launch.env, REGION: 'north' } });
  const { env } = JSON.parse((await agent.client.callTool({ name: 'fx__reveal' })).content[0].text);
  expect(env).toMatchObject({ REGION: 'north', API_TOKEN: expect.stringContaining('reins-masked') });
  expect(await person.api('servers')).toMatchObject([
    { entry: { timeoutS: 5 }, changes: [{ tool: 'greet' }, { tool: 'extra' }] },
  ]);
});

test('cancelling an add keeps nothing, and frees its name', async () => {
  const { person } = await startReins();
  const adding = person
    .api('addServer', { name: 'fx', launch: { type: 'stdio', command: 'sleep', args: ['600'] } })
    .catch(String);
  await expect.poll(() => person.api('cancelServerChange', { name: 'fx' })).toEqual({ cancelled: true });
  expect(await adding).toMatch(/fx was not added/);
  expect(await person.api('servers')).toEqual([]);
  await person.api('addServer', { name: 'fx', launch: fixtureServer().launch });
  expect(await person.api('cancelServerChange', { name: 'fx' })).toEqual({ cancelled: false });
});
