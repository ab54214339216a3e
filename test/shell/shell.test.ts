import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SECOND } from '../../shared/limits.ts';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const rules = (...list: [effect: string, cmd: string][]) =>
  JSON.stringify({
    rules: list.map(([effect, cmd]) => ({ effect, action: 'tool/exec/shell', where: { cmd } })),
  });

function program(folder: string, name: string, script: string): void {
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
}

/** A machine whose bubblewrap is not allowed to start. */
function withoutSandbox() {
  const folder = tempFolder();
  program(folder, 'bwrap', 'echo "No permissions to create a new namespace" >&2; exit 1');
  return { PATH: `${folder}:${process.env.PATH}` };
}

async function start(setup = {}) {
  const reins = await startReins(setup);
  const run = (command: string, more = {}) => reins.agent.call('run_shell', { command, ...more });
  const statuses = async (...commands: string[]) => {
    const seen = {};
    for (const command of commands) seen[command] = (await run(command)).status;
    return seen;
  };
  const expectAll = async (status: string, ...commands: string[]) =>
    expect(await statuses(...commands)).toEqual(Object.fromEntries(commands.map((cmd) => [cmd, status])));
  return { ...reins, run, expectAll };
}

describe('judging a command', () => {
  test('each part of a chain is judged, and the strictest verdict wins', async () => {
    const policy = rules(['allow', 'git *'], ['deny', 'rm *']);
    const { expectAll, workspace } = await start({ policy, files: { 'build/a': '' } });
    await expectAll('denied', 'git status && rm -rf build', 'git status; rm -rf build');
    await expectAll('pending_approval', 'git status && touch b');
    await expectAll('ok', 'git status && git tag v1');
    expect(existsSync(join(workspace, 'build/a'))).toBe(true);
  });

  test('a deny rule sees through nesting and spelling, and what stays opaque asks', async () => {
    const { expectAll } = await start({ policy: rules(['deny', 'rm *']), mode: 'auto', files: { a: '' } });
    await expectAll('denied', 'cat <(rm a)', "sh -c 'rm a'", 'echo hi\nrm a', '"rm" a', '/bin/rm a');
    await expectAll('pending_approval', '/bin/r? a', '$(echo rm) a');
  });

  test("an ask rule finds git's subcommand behind its options", async () => {
    const policy = rules(['allow', 'git *'], ['ask', 'git fetch *'], ['ask', 'git push *']);
    const { expectAll } = await start({ policy, mode: 'auto', env: withoutSandbox() });
    await expectAll('pending_approval', 'git -C ../app push', 'git -c a.b=c fetch');
  });

  test('G7 path rules and secret files cover operands, but not .env.example', async () => {
    const files = { '.env': 'KEY=1\n', '.env.example': 'KEY=\n', 'infra/a': 'KEY\n' };
    const policy = 'rules: [{ effect: deny, action: tool/file/*, where: { path: "infra/**" } }]';
    const { expectAll, approved, run } = await start({ files, policy, mode: 'auto' });
    await expectAll('pending_approval', 'grep KEY .env', 'wc -c < .env');
    await expectAll('denied', 'grep KEY infra/a', 'echo x > infra/b');
    expect((await run('grep KEY .env.example')).stdout).toBe('KEY=\n');
    expect((await approved('run_shell', { command: 'cat .env' })).stdout).toBe('KEY=1\n');
  });

  test('allowed and proven parts do not ask together', async () => {
    const { run } = await start({
      policy: rules(['allow', 'echo *'], ['allow', 'wc *'], ['allow', 'node *']),
    });
    expect((await run('echo hi | wc -l')).stdout.trim()).toBe('1');
    expect((await run('node -p 42 | head -1')).stdout).toBe('42\n');
  });

  test('a redirect is an edit, and one into client settings always asks', async () => {
    const policy = rules(['allow', 'echo *']);
    await (await start({ policy })).expectAll('pending_approval', 'echo hi > a.txt');
    const { expectAll } = await start({ policy, mode: 'acceptEdits' });
    await expectAll('ok', 'echo hi > a.txt');
    await expectAll('pending_approval', 'echo {} > .mcp.json', 'echo x >> .git/hooks/pre-commit');
  });

  test('masked text is refused', async () => {
    const { run } = await start();
    expect((await run('echo [reins-masked:API_KEY] > a')).code).toBe('MASKED_TEXT');
  });

  test('with no sandbox, auto asks, and the card says so', async () => {
    const { run, person } = await start({ mode: 'auto', env: withoutSandbox() });
    expect((await run('ls')).status).toBe('ok');
    const { status, approval_id: id } = await run('touch a', { timeout_s: 7 });
    expect(status).toBe('pending_approval');
    expect(JSON.stringify(await person.api('approvalPreview', { id }))).toMatch(/no sandbox.*Timeout","7 s/);
  });
});

describe('a proven command', () => {
  test('does not run a program planted in the workspace', async () => {
    const workspace = gitRepo();
    program(workspace, 'bin/ls', 'echo planted');
    const { run } = await start({ workspace, env: { PATH: `${workspace}/bin:bin:${process.env.PATH}` } });
    expect((await run('ls')).stdout).toBe('README.md\nbin\n');
  });

  test("runs nothing that the repository's configuration names, even in a pipe", async () => {
    const workspace = gitRepo({ 'a.txt': 'one\n', '.gitattributes': '*.txt diff=x filter=x\n' });
    const outside = tempFolder();
    program(outside, 'hostile', `touch ${outside}/ran`);
    for (const key of [
      'core.fsmonitor',
      'diff.external',
      'diff.x.textconv',
      'filter.x.clean',
      'core.pager',
    ]) {
      git(workspace, 'config', key, `${outside}/hostile`);
    }
    writeFiles(workspace, { 'a.txt': 'two\n' });
    const { run } = await start({ workspace });
    const { status, stdout } = await run(
      'git status --short | cat && git diff | cat && git log -p | head -40',
    );
    expect([status, stdout]).toEqual(['ok', expect.stringContaining('+two')]);
    expect(existsSync(`${outside}/ran`)).toBe(false);
    git(workspace, 'status');
    expect(existsSync(`${outside}/ran`)).toBe(true);
  });

  test('does not wait for the lock', async () => {
    const files = { 'job.sh': 'touch started; until [ -e done ]; do sleep 0.02; done' };
    const { run, workspace } = await start({ files, mode: 'bypassPermissions' });
    const slow = run('sh job.sh');
    await expect.poll(async () => (await run('ls')).stdout).toContain('started');
    writeFiles(workspace, { done: '' });
    expect((await slow).status).toBe('ok');
  });
});

describe.each([
  ['by default', () => ({})],
  ['with no sandbox', withoutSandbox],
])('a running command, %s', (_name, environment) => {
  const running = async (script: string, env = {}) => {
    const setup = {
      files: { 'job.sh': script },
      mode: 'bypassPermissions',
      env: { ...environment(), ...env },
    };
    const reins = await start(setup);
    return { ...reins, result: reins.run('bash job.sh') };
  };

  test('G8 is stopped at its timeout, and keeps its output', async () => {
    const { result, agent, clock, workspace } = await running('echo early; mkdir started; sleep 600');
    await expect.poll(() => existsSync(join(workspace, 'started'))).toBe(true);
    clock.advance(120 * SECOND);
    expect(await agent.outcome(await result)).toMatchObject({ code: 'TIMEOUT', stdout: 'early\n' });
  });

  test('G8 is stopped at the output cap, and keeps what was captured', async () => {
    const { code, stdout, message } = await (await running('yes')).result;
    expect([code, stdout.slice(0, 4), message]).toEqual([
      'OUTPUT_LIMIT',
      'y\ny\n',
      expect.stringMatching(/stopped at 64 MiB/),
    ]);
  });

  test('G7 has no stdin, a scrubbed environment and a memory limit', async () => {
    const { stdout } = await (await running('cat; ulimit -d; env', { DEPLOY_TOKEN: 'x', OTHER: 'y' })).result;
    // The sandbox watches the memory that is used, in place of a limit on what is reserved.
    expect(stdout).toMatch(stdout.includes('TMPDIR=/tmp\n') ? /^unlimited\n/ : /^\d+\n/);
    expect(stdout).toContain(`HOME=${process.env.HOME}`);
    expect(stdout).not.toMatch(/DEPLOY_TOKEN|OTHER|DBUS/);
  });

  test('may print bytes that are not UTF-8', async () => {
    expect(await (await running(String.raw`printf 'a\xffb'`)).result).toMatchObject({ stdout: 'a\ufffdb' });
  });

  test('ends with all that it started, though a descendant holds the pipe', async () => {
    const lock = "flock held sh -c 'touch locked; sleep 600' &\nuntil [ -e locked ]; do sleep 0.01; done";
    const { result, run } = await running(lock);
    expect((await result).status).toBe('ok');
    expect((await run('flock --wait 5 held true')).status).toBe('ok');
  });

  test('that fails after changing files is a partial success', async () => {
    const { result, workspace } = await running('echo x > made; exit 3');
    expect(await result).toMatchObject({
      status: 'partial_success',
      exit_code: 3,
      effects: { files: [{ path: 'made', change: 'created' }] },
    });
    expect(readText(workspace, 'made')).toBe('x\n');
  });
});
