import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { CLIENT_IDS } from '../../main/clients/registry.ts';
import { jsonFormat } from '../../main/clients/settings/json-format.ts';
import { commandLine, wordsOf } from '../../main/platform/command-line.ts';
import { reins } from '../support/command.ts';
import { type Files, git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { PAYLOADS } from '../support/hook.ts';
import { serve } from '../support/serve.ts';

function machine(files: Files = {}, dataDir = join(tempFolder(), `it's $my "数据"`)) {
  const [home, project] = [tempFolder(), gitRepo(files)];
  const run = (...args: string[]) =>
    reins([...args, '--data-dir', dataDir], { cwd: project, env: { HOME: home } });
  const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);
  return { home, project, dataDir, run, json, read: (path: string) => readText(project, path) };
}

async function inShell(line: string, input = '') {
  const child = spawn('/bin/sh', ['-c', line], { env: { PATH: '' } });
  child.stdin.on('error', () => {}).end(input);
  return text(child.stdout);
}

async function clientOf({ command, args }) {
  const mcp = new Client({ name: 'anything', version: '1' });
  onTestFinished(() => mcp.close());
  await mcp.connect(new StdioClientTransport({ command, args, env: { PATH: '' }, cwd: '/' }));
  return mcp;
}

test.each(CLIENT_IDS)(
  '%s: connecting twice changes nothing, and disconnecting leaves nothing',
  async (client) => {
    const { home, project, json } = machine();
    expect(await json('connect', client)).toMatchObject({ applied: true });
    expect(await json('connect', client)).toMatchObject({ applied: false, changes: [] });
    expect(await json('disconnect', client)).toMatchObject({ applied: true });
    expect([fs.readdirSync(home), fs.readdirSync(project)]).toEqual([[], ['.git']]);
  },
);

test('G1: connecting admits nobody, and the written commands run with no PATH', async () => {
  const { home, project, dataDir, run, read } = machine({ 'a.txt': 'hello' });
  for (const client of ['codex', 'cursor']) await run('connect', client);
  const [hook] = JSON.parse(read('.cursor/hooks.json')).hooks.preToolUse;
  expect(hook.command).toContain(`--timeout ${hook.timeout} `);
  const payload = JSON.stringify(PAYLOADS.cursor(project, 'Shell', { command: 'rm a.txt' }));
  const hookServer = await clientOf(
    parseToml(readText(home, '.codex/config.toml')).mcp_servers['reins-hooks'],
  );
  const served = async (cwd) => {
    const input = PAYLOADS.codex(cwd, 'Bash', { command: 'rm a.txt' });
    return (await hookServer.callTool({ name: 'hook', arguments: input })).content[0].text;
  };
  expect((await hookServer.listTools()).tools).toEqual([]);
  expect([await served(project), await served(home)]).toEqual([
    expect.stringContaining('Reins is not running'),
    '',
  ]);
  expect(await inShell(hook.command, payload)).toContain('Reins is not running');
  const config = await run('config', 'show', '--json');
  expect(JSON.parse(config.stdout)).toMatchObject({ agents: [], workspaces: [] });

  writeFiles(dataDir, {
    'policy.yaml': 'rules:\n  - { effect: deny, action: tool/exec/shell, why: No shell today. }\n',
  });
  await serve({ dataDir, workspace: project, agents: ['codex', 'cursor'] });
  expect(await inShell(hook.command, payload)).toContain('No shell today.');
  expect(await served(project)).toContain('No shell today.');

  const mcp = await clientOf(parseToml(read('.codex/config.toml')).mcp_servers.reins);
  const result = await mcp.callTool({ name: 'read_file', arguments: { path: 'a.txt' } });
  expect(result.structuredContent).toMatchObject({ status: 'ok', content: 'hello' });
});

test("a command line carries the launcher's environment and any argument", async () => {
  const args = ['-p', 'process.env.MARK + process.argv[1]', `a'b "c" $d \\e`];
  const line = commandLine({ command: process.execPath, args, env: { MARK: 'x y' } });
  expect(await inShell(line)).toBe(`x y${args[2]}\n`);
  expect(wordsOf(line).slice(-3)).toEqual(args);
});

const SETTINGS =
  '\uFEFF{\r\n\t// Mine.\r\n\t"mcpServers": {\r\n\t\t"db": { "env": { "DSN": "hunter2hunter2" } } // Keep.\r\n\t},\r\n}\r\n';

test('G7: a linked file keeps its form and mode, its secrets stay out of sight and of git, and it comes back whole', async () => {
  const { project, run, read } = machine({ 'real.json': SETTINGS, '.gemini/keep': '' }, 'data');
  fs.symlinkSync('../real.json', join(project, '.gemini/settings.json'));
  fs.chmodSync(join(project, 'real.json'), 0o640);
  const { stdout } = await run('connect', 'gemini');
  expect(stdout).toContain('+\t\t"reins": {');
  expect(stdout).not.toContain('hunter2');
  expect(read('real.json')).toMatch(/^\uFEFF\{\r\n\t\/\/ Mine[^]*\} \}, \/\/ Keep\.\r\n\t\t"reins"/);
  expect(read('real.json')).not.toMatch(/[^\r]\n/);
  expect(fs.statSync(join(project, 'real.json')).mode & 0o777).toBe(0o640);
  expect(fs.readFileSync(/Backup: (.*)/.exec(stdout)[1], 'utf8')).toBe(SETTINGS);
  expect(git(project, 'status', '--porcelain', '-uall')).not.toContain('client-backups');

  await run('disconnect', 'gemini');
  expect(read('.gemini/settings.json')).toBe(SETTINGS);
  const trail = await run('audit', 'export', '--format', 'bundle', '--out', 'trail.jsonl');
  expect(trail.code).toBe(0);
  expect(read('trail.jsonl')).toMatch(/client\.connected[^]*client\.disconnected/);
});

test.each([
  ['gemini', '.gemini/settings.json', SETTINGS],
  ['codex', '.codex/config.toml', '# Mine.\n[mcp_servers.db]\ncommand = "db" # Keep.\n'],
  [
    'cursor',
    '.cursor/hooks.json',
    '{\n  // Mine.\n  "version": 1,\n  "hooks": {\n    "preToolUse": [\n      { "command": "lint" }\n    ]\n  }\n}\n',
  ],
  [
    'claude-code',
    '.claude/settings.local.json',
    '{\n  // Mine.\n  "permissions": { "allow": ["mcp__reins"] }\n}\n',
  ],
])('%s: disconnecting keeps what was edited since', async (client, file, original) => {
  const { project, run, read } = machine({ [file]: original });
  await run('connect', client);
  writeFiles(project, { [file]: read(file).replace('Mine', 'Edited') });
  await run('disconnect', client);
  expect(read(file)).toBe(original.replace('Mine', 'Edited'));
});

test.each([
  ['cursor', '.cursor/hooks.json', '{\n  "version": 1\n  "hooks": {}\n}', 3],
  ['cursor', '.cursor/hooks.json', '{\n  "hooks": []\n}', 2],
  ['codex', '.codex/config.toml', 'a = 1\nb = hunter2hunter2\n', 2],
  ['codex', '.codex/config.toml', 'a = 1\nmcp_servers = { db = { command = "db" } }\n', 2],
])(
  '%s: a file that cannot be edited is left alone, with its line named (%#)',
  async (client, file, content, line) => {
    const { project, run } = machine({ [file]: content });
    const { code, stderr } = await run('connect', client);
    expect([code, git(project, 'status', '--porcelain')]).toEqual([1, '']);
    expect(stderr).toContain(`${file}, line ${line}:`);
    expect(stderr).not.toContain('hunter2');
  },
);

test('--dry-run writes nothing; --global, --no-hooks and --at-login do as they say', async () => {
  const { home, project, dataDir, run } = machine();
  const { stdout: preview } = await run('connect', 'claude-code', '--dry-run', '--at-login');
  expect([preview.includes('PreToolUse'), preview.includes('reins-masked')]).toEqual([true, false]);
  expect([fs.existsSync(dataDir), fs.readdirSync(home)]).toEqual([false, []]);

  await run('connect', 'claude-code', '--global');
  await run('connect', 'claude-code', '--global', '--no-hooks', '--at-login');
  expect(JSON.parse(readText(home, '.claude/settings.json'))).toEqual({
    permissions: { allow: ['mcp__reins'] },
  });
  expect(JSON.parse(readText(home, '.claude.json')).mcpServers.reins.args).not.toContain('--workspace');
  expect(fs.readdirSync(project)).toEqual(['.git']);
  if (process.platform === 'linux')
    expect(readText(home, '.config/autostart/reins.desktop')).toContain(String.raw`it's \\$my \\"数据\\""`);
});

test('adding a member to any JSON object and removing it leaves the rest', async () => {
  const objects = fc.dictionary(fc.stringMatching(/^[a-c]$/), fc.jsonValue({ maxDepth: 2 }));
  await fc.assert(
    fc.property(
      objects,
      fc.constantFrom(0, 2, '\t'),
      fc.constantFrom('', '// c\n', '/* , */'),
      (object, indent, note) => {
        const before = JSON.stringify(object, null, indent).replace(/\}$/, `${note}}`);
        const read = (json: string) => JSON.stringify(jsonFormat.parse(json, 'f'));
        const added = jsonFormat.set(before, ['reins', 0], 1, 'f');
        expect(read(added)).toBe(read(JSON.stringify({ ...object, reins: [1] })));
        const removed = jsonFormat.remove(added, ['reins'], 'f');
        expect([read(removed), removed.includes(note.trim())]).toEqual([read(before), true]);
      },
    ),
  );
});
