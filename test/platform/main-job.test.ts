// What people do with Reins, through the built command and with no git, on whichever system runs this.
import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { withSlashes } from '../../main/platform/paths.ts';
import { findKeychain } from '../../main/storage/keychain.ts';
import { stdioAgent } from '../support/agent.ts';
import { readText, tempFolder, writeFiles } from '../support/folders.ts';
import { PAYLOADS, runHook } from '../support/hook.ts';
import { serve } from '../support/serve.ts';
import { isRunning, onWindows } from './system.ts';

const NODE = `'${withSlashes(process.execPath)}'`;
const POLICY = `rules:
  - { effect: deny, action: tool/file/write, where: { path: prod/** } }
  - { effect: deny, action: tool/exec/shell, where: { cmd: git push * } }
  - { effect: allow, action: tool/exec/shell, where: { cmd: npm * } }
`;
const SERVER = `
  const answers = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'tell', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: JSON.stringify([process.pid, ...process.argv.slice(2)]) }] },
  };
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const answer = answers[method] ? { result: answers[method] } : { error: { code: -32601, message: 'no' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
  setInterval(() => {}, 1000);`;

const folderWith = (files) => {
  const folder = join(realpathSync.native(tempFolder()), 'my 项目');
  mkdirSync(folder);
  writeFiles(folder, files);
  return folder;
};

/** A throw-away home does not give Windows a throw-away Credential Manager. */
function forgetKeysAfterTest(dataDir) {
  const store = new Database(join(dataDir, 'reins.db'), { readonly: true });
  const { storeId } = JSON.parse(
    store.prepare("SELECT value FROM state WHERE key = 'key-home'").pluck().get(),
  );
  store.close();
  onTestFinished(async () => (await findKeychain()).delete(`${storeId}.root-key`));
}

test('the main job', { timeout: 180_000 }, async () => {
  const workspace = folderWith({
    'src/a.txt': 'one\r\ntwo\r\n',
    'prod/p.txt': 'live',
    '.env': 'KEY=two-hidden-4821',
  });
  const dataDir = folderWith({ 'policy.yaml': POLICY });
  const start = () =>
    serve({ dataDir, workspace, agents: ['coder', 'claude-code'], args: ['--port', '0', '--mode', 'auto'] });
  const reins = await start();
  if (onWindows) forgetKeysAfterTest(dataDir);
  const [agent, person] = [await reins.connect(), await reins.signIn()];
  const ok = async (tool, args) => {
    const result = await agent.call(tool, args);
    expect(result.status, result.message).toBe('ok');
    return result;
  };

  // Files and search.
  await ok('write_file', { path: 'docs/new.md', content: 'two more\n' });
  await ok('patch_file', { path: join(workspace, 'src', 'a.txt'), old_text: 'one', new_text: 'uno' });
  await ok('move_file', { from: 'docs/new.md', to: 'docs/deep/moved.md' });
  expect(readText(workspace, 'src/a.txt')).toBe('uno\r\ntwo\r\n');
  expect((await ok('list_files', { path: 'docs' })).entries).toEqual([{ name: 'deep', type: 'folder' }]);
  expect((await ok('search', { pattern: 'two' })).matches).toEqual([
    { path: 'docs/deep/moved.md', line: 1, text: 'two more' },
    { path: 'src/a.txt', line: 2, text: 'two' },
  ]);
  expect((await ok('search', { pattern: 'two', glob: join('src', '*.txt') })).matches).toHaveLength(1);
  const refused = async (path) => (await agent.call('write_file', { path, content: '' })).code;
  expect(await refused('prod/p.txt')).toBe('POLICY_DENIED');
  expect(await refused(join(dataDir, 'policy.yaml'))).toBe('PROTECTED_PATH');

  // G9: a rename of letter case alone, which macOS and Windows ignore, is made, undone and redone.
  const inSource = () => readdirSync(join(workspace, 'src'));
  const takeBackLatest = async () => person.api('rollback', { trace: (await person.traces())[0].id });
  await ok('move_file', { from: 'src/a.txt', to: 'src/A.txt' });
  expect(inSource()).toEqual(['A.txt']);
  for (const name of ['a.txt', 'A.txt', 'a.txt']) {
    await takeBackLatest();
    expect([inSource(), readText(workspace, 'src/' + name)]).toEqual([[name], 'uno\r\ntwo\r\n']);
  }

  // Commands: one that only reads, and one that a person approves and then undoes.
  expect((await ok('run_shell', { command: 'echo 你好' })).stdout).toBe('你好\n');
  const script = `fs.rmSync("src", { recursive: true }); fs.writeFileSync("made", "")`;
  // Where there is a sandbox, only a command that leaves it asks.
  const running = ok('run_shell', { command: `exec ${NODE} -e '${script}'`, unconfined: !onWindows });
  const [{ reason }] = await Promise.all([person.approve(), running]);
  expect(reason).toMatch(/no sandbox|outside the sandbox/);
  const [command] = await person.traces();
  const { files } = await person.api('undoPreview', { id: command.id });
  expect(files.map(({ path }) => path)).toEqual(['made', 'src/a.txt']);
  await person.api('undo', { id: command.id, paths: ['made', 'src/a.txt'] });
  expect([readText(workspace, 'src/a.txt'), existsSync(join(workspace, 'made'))]).toEqual([
    'uno\r\ntwo\r\n',
    false,
  ]);

  // G9: a file that a command names in another spelling is still one file in history.
  const spelled = existsSync(join(workspace, 'SRC')) ? 'SRC' : 'src';
  const writing = ok('run_shell', { command: `echo > ${spelled}/a.txt`, unconfined: !onWindows });
  const [, { effects }] = await Promise.all([person.approve(), writing]);
  expect(effects.files).toEqual([{ path: 'src/a.txt', change: 'modified' }]);
  await takeBackLatest();

  // A client's own tools, through the hook.
  const hook = async (tool, input) => {
    const payload = PAYLOADS['claude-code'](workspace, tool, input);
    return (await runHook('claude-code', dataDir, payload, ['--timeout', '30']))?.hookSpecificOutput;
  };
  const policy = onWindows ? `${dataDir.toUpperCase()}.\\policy.yaml::$DATA` : join(dataDir, 'policy.yaml');
  expect((await hook('Write', { file_path: policy, content: '' })).permissionDecisionReason).toMatch(
    /data folder/,
  );
  const pushing = await hook('PowerShell', { command: "npm test; & 'C:\\Git\\cmd\\git.exe' push" });
  expect(pushing.permissionDecisionReason).toMatch(/POLICY_DENIED.*git push/);
  const [asked, card] = await Promise.all([hook('PowerShell', { command: 'npm test' }), person.deny()]);
  expect(asked.permissionDecision).toBe('deny');
  expect(JSON.stringify(card)).toMatch(/cannot tell all that a PowerShell command does/);

  // SQLite.
  const location = join(folderWith({}), 'shop.db');
  new Database(location).exec("CREATE TABLE t (name); INSERT INTO t VALUES ('茶')").close();
  await person.api('saveDatabase', { name: 'shop', location });
  expect((await ok('database_query', { sql: 'SELECT name FROM t' })).rows).toEqual([['茶']]);

  // A stdio server, behind the kind of shim that npm makes.
  const bin = folderWith({
    'server.cjs': SERVER,
    'server.cmd': `@"${process.execPath}" "%~dp0server.cjs" %*\r\n`,
  });
  writeFileSync(join(bin, 'server'), `#!/bin/sh\n${NODE} "$0.cjs" "$@"\n`, { mode: 0o755 });
  const launch = { type: 'stdio', command: join(bin, 'server'), args: ['a & b'] };
  await person.api('addServer', { name: 'own', launch });
  const told = agent.client.callTool({ name: 'own__tell', arguments: {} });
  await person.approve();
  const [server, ...given] = JSON.parse((await told).content[0].text);
  expect([isRunning(server), given]).toEqual([true, ['a & b']]);

  // Reins is killed. What it started ends with it, and history outlives it.
  await reins.stop('SIGKILL');
  await expect.poll(() => isRunning(server)).toBe(false);
  const again = await (await start()).signIn();
  await again.api('rollback', { session: command.session_id });
  expect(readdirSync(workspace).sort()).toEqual(['.env', 'prod', 'src']);
  expect(readText(workspace, 'src/a.txt')).toBe('one\r\ntwo\r\n');

  const local = await stdioAgent({ dataDir, workspace, name: 'coder' });
  expect((await local.call('read_file', { path: 'src/a.txt' })).content).toMatch(/^one/);
});
