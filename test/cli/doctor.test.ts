import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reins } from '../support/command.ts';
import { gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { serve } from '../support/serve.ts';

function machine() {
  const [home, project, dataDir] = [tempFolder(), gitRepo(), tempFolder()];
  const run = (...args: string[]) =>
    reins([...args, '--data-dir', dataDir], { cwd: project, env: { HOME: home } });
  async function doctor() {
    const { stdout, code } = await run('doctor', '--json');
    return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((found) => [found.check, found])) };
  }
  return { home, project, dataDir, run, doctor };
}

const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => [
    name,
    statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'base64'),
  ]);

test('hooks with no app are a failure, which starting it mends', async () => {
  const { project, dataDir, run, doctor } = machine();
  expect(await doctor()).toMatchObject({ app: { status: 'warn' }, clients: { status: 'warn' } });
  expect(readdirSync(dataDir)).toEqual([]);
  await run('connect', 'claude-code');
  expect(await doctor()).toMatchObject({
    code: 1,
    app: { status: 'fail', fix: expect.stringContaining('`reins`') },
  });

  await serve({ dataDir, workspace: project });
  const found = await doctor();
  expect(found).toMatchObject({
    app: { status: 'ok' },
    store: { status: 'ok' },
    'claude-code': { status: 'ok' },
  });
  expect(found.code).toBe(found.sandbox.status === 'fail' ? 1 : 0);
});

test('it names a moved program, lost hooks, a broken rule file, a lost key and a damaged store', async () => {
  const { project, dataDir, run, doctor } = machine();
  await run('connect', 'cursor');
  const moved = readText(project, '.cursor/mcp.json').replace(process.execPath, '/gone/node');
  writeFiles(project, { '.cursor/mcp.json': moved, '.cursor/hooks.json': '{}' });
  writeFiles(dataDir, { 'policy.yaml': 'rules:\n  - effect: maybe\n' });
  rmSync(join(dataDir, 'keys'), { recursive: true });
  expect(await doctor()).toMatchObject({
    code: 1,
    cursor: {
      detail: expect.stringContaining('/gone/node no longer exists. The hooks are missing.'),
      fix: expect.stringContaining(`reins connect cursor --workspace ${project}`),
    },
    policy: { status: 'fail', detail: expect.stringContaining('line 2') },
    keychain: { status: 'fail' },
  });
  writeFiles(dataDir, { 'reins.db': 'not a database'.repeat(100) });
  expect((await doctor()).store).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining('damaged'),
  });
});

test('G7: doctor and config show leave every file as it was, and show no secret', async () => {
  const { home, project, dataDir, run } = machine();
  writeFiles(project, { '.vscode/mcp.json': '{"servers":{"db":{"env":{"DSN":"hunter2hunter2"}}}}' });
  await run('connect', 'vscode');
  const app = await serve({ dataDir, workspace: project });
  await app.stop();

  const before = [home, project, dataDir].map(contentsOf);
  const said = (await run('doctor')).stdout + (await run('config', 'show')).stdout;
  expect([home, project, dataDir].map(contentsOf)).toEqual(before);
  expect(said).toMatch(/vscode .*MCP and hooks[^]*name: coder/);
  expect(said).not.toMatch(new RegExp(`hunter2|${app.agents.coder}|hash`));
});
