import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { git, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';

/** Scripts run from a file, so that only the sandbox stands in their way. */
async function start(setup = {}) {
  const reins = await startReins({ mode: 'auto', ...setup });
  const script = (text: string, more = {}) => {
    const folder = tempFolder({ 'job.sh': text });
    return reins.agent.call('run_shell', { command: `bash ${folder}/job.sh`, ...more });
  };
  /** Those of these lines that succeed. */
  const succeeding = async (...lines: string[]) => {
    const result = await script(
      lines.map((line, at) => `(${line}) &>/dev/null && echo ${at}\n`).join('') + ':',
    );
    expect(result).toMatchObject({ status: 'ok' });
    return lines.filter((_, at) => result.stdout.split('\n').includes(String(at)));
  };
  return { ...reins, script, succeeding };
}

async function listen(on: object = { port: 0, host: '127.0.0.1' }) {
  const seen = [];
  const server = createServer(({ url }, response) => response.end(`answer ${seen.push(url)}\n`));
  await once(server.listen(on), 'listening');
  onTestFinished(() => void server.close());
  return { seen, port: server.address().port };
}

describe.runIf(needs('the sandbox', { bwrap: 'bubblewrap', socat: 'socat', curl: 'curl' }))(
  'the sandbox',
  () => {
    test('lets a command write only to the workspace, its cache and a temporary folder', async () => {
      const { succeeding, script } = await start();
      const allowed = ['touch a', 'mkdir -p b/c', 'mktemp', 'mkdir -p $XDG_CACHE_HOME/x'];
      expect(await succeeding(...allowed, `touch ${tempFolder()}/a`, 'touch ~/a', 'touch ../a')).toEqual(
        allowed,
      );
      expect((await script('touch ~/a')).message).toContain('unconfined: true');
    });

    test('G7 hides secret files, new ones too, and the data folder', async () => {
      const home = tempFolder({
        '.ssh/known': 'x',
        '.config/gh/hosts.yml': 'x',
        'code/app/.env': 'x',
        '.npmrc': 'fund=false\n//example.invalid/:_authToken=hidden\n',
      });
      const files = {
        '.env': 'A=1',
        '.env.example': 'A=',
        'src/credentials/index.js': '',
        '.gitignore': 'out',
      };
      const { succeeding, workspace, dataDir } = await start({ files, env: { HOME: home } });
      git(workspace, 'remote', 'add', 'origin', 'https://me:hidden@example.invalid/a.git');
      const allowed = [
        'cat .env.example src/credentials/index.js',
        'grep fund ~/.npmrc',
        'git remote get-url origin',
      ];
      const secret = ['.env', '~/.ssh/known', '~/.config/gh/hosts.yml', '~/code/app/.env', `${dataDir}/*`];
      const others = ['grep hidden ~/.npmrc .git/config', 'mv .env a', 'ln .env a', `ls ${dataDir} | grep .`];
      expect(await succeeding(...allowed, ...others, ...secret.map((path) => `cat ${path}`))).toEqual(
        allowed,
      );
      writeFiles(workspace, { 'out/deep/server.key': 'x', 'out/deep/plain': 'x' });
      expect(await succeeding('cat out/deep/server.key', 'cat out/deep/plain')).toEqual([
        'cat out/deep/plain',
      ]);
    });

    test('shows secret files to a command whose rule has that power, and to no other in its line', async () => {
      const policy =
        'rules: [{ effect: allow, action: tool/exec/shell, where: { cmd: "sh dev.sh" }, powers: [secrets] }]';
      const files = { '.env': 'A=1\n', 'dev.sh': 'cat .env', 'other.sh': 'cat .env' };
      const { agent } = await start({ files, policy });
      expect((await agent.call('run_shell', { command: 'sh dev.sh | head' })).stdout).toBe('A=1\n');
      expect((await agent.call('run_shell', { command: 'sh dev.sh; sh other.sh' })).stdout).toBe('');
    });

    test('enforces deny rules on paths', async () => {
      const outside = tempFolder({ a: 'x' });
      const deny = (action: string, path: string) => ({ effect: 'deny', action, where: { path } });
      const rules = [
        deny('tool/file/*', 'infra/prod/**'),
        deny('tool/file/write', '*.lock'),
        deny('tool/file/write', 'release/keys/**'),
        deny('tool/file/read', `${outside}/**`),
      ];
      const files = { 'infra/prod/a': 'x', 'infra/dev/a': 'x', 'app/x.lock': 'x' };
      const { succeeding, workspace } = await start({ files, policy: JSON.stringify({ rules }) });
      const allowed = ['echo y > infra/dev/a', 'cat app/x.lock'];
      const denied = ['cat infra/prod/a', 'touch infra/prod/b', 'mv infra moved', 'echo y > app/x.lock'];
      const more = [`cat ${outside}/a`, 'mkdir -p release/keys && touch release/keys/a'];
      expect(await succeeding(...allowed, ...denied, ...more)).toEqual(allowed);
      expect(existsSync(join(workspace, 'release'))).toBe(false);
    });

    test("G1 reaches no Unix socket, and not Reins' port even when a rule allows the host", async () => {
      const bus = join(tempFolder(), 'bus');
      const { seen } = await listen({ path: bus });
      const policy = 'rules: [{ effect: allow, action: http/connect, where: { host: "127.0.0.1" } }]';
      const { succeeding, script, baseUrl, dataDir } = await start({ policy });
      const sockets = [bus, `${dataDir}/reins.sock`].map(
        (path) => `curl --unix-socket ${path} http://localhost/`,
      );
      expect(await succeeding(...sockets, `curl --noproxy '*' ${baseUrl}`)).toEqual([]);
      expect(seen).toEqual([]);
      expect((await script(`curl -s ${baseUrl}`)).stdout).toMatch(/Reins' own/);
    });

    test('asks once for a host, and the timeout waits for the answer', async () => {
      const { port, seen } = await listen();
      const { script, person, clock, agent } = await start();
      const call = script(
        `curl -s http://127.0.0.1:${port}/a; curl -s --proxytunnel http://127.0.0.1:${port}/b`,
      );
      expect((await person.card()).summary).toContain(`127.0.0.1, port ${port}`);
      clock.advance(10 * MINUTE);
      const running = await call;
      expect(seen).toEqual([]);
      await person.approve();
      expect(await agent.outcome(running)).toMatchObject({ status: 'ok', stdout: 'answer 1\nanswer 2\n' });
    });

    test('asks on behalf of the right command when two run at once', async () => {
      const { port, seen } = await listen();
      const { agent, person, connect } = await start();
      const other = await connect('other');
      const curl = (path: string) => `curl -sf http://127.0.0.1:${port}/${path}`;
      const { handle } = await other.call('run_shell', { command: curl('other'), background: true });
      const call = agent.call('run_shell', { command: curl('coder') });
      await expect.poll(() => person.api('approvals')).toHaveLength(2);
      for (const card of await person.api('approvals')) {
        await person.api('decide', { id: card.id, outcome: card.agent === 'other' ? 'approved' : 'denied' });
      }
      expect((await agent.outcome(await call)).message).toMatch(/connection to 127.0.0.1.*denied/);
      await expect.poll(async () => (await other.call('shell_output', { handle })).exit_code).toBe(0);
      expect(seen).toEqual(['/other']);
    });

    test('running unconfined always asks, and the card says which it is', async () => {
      const outside = tempFolder();
      const { script, person, agent } = await start({ mode: 'bypassPermissions' });
      const pending = await script(`echo x > ${outside}/a`, { unconfined: true });
      expect(JSON.stringify(await person.api('approvalPreview', { id: pending.approval_id }))).toContain(
        'Unconfined',
      );
      expect((await person.approve()).reason).toContain('outside the sandbox');
      await agent.outcome(pending);
      expect(readText(outside, 'a')).toBe('x\n');
      expect((await agent.call('run_shell', { command: 'ls', unconfined: true })).status).toBe(
        'pending_approval',
      );
    });
  },
);
