import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { gitRepo, readText, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const files = {
  'server.js': `require('http').createServer((_, r) => r.end('hello')).listen(0, 'localhost', () => console.log('up'))`,
  'hold.sh': "flock held sh -c 'touch locked; sleep 600'",
  'wait.sh': 'flock --wait 5 held true',
  'late.sh': 'until [ -e go ]; do sleep 0.02; done; echo x > .mcp.json',
};

async function start() {
  const reins = await startReins({ files, mode: 'auto' });
  const { agent, workspace } = reins;
  const launch = (command: string) => agent.call('run_shell', { command, background: true });
  const output = (handle: string) => agent.call('shell_output', { handle });
  const isHeld = () => spawnSync('flock', ['--nonblock', join(workspace, 'held'), 'true']).status !== 0;
  const hold = async () => {
    const { handle } = await launch('sh hold.sh');
    await expect.poll(() => existsSync(join(workspace, 'locked'))).toBe(true);
    expect(isHeld()).toBe(true);
    return handle;
  };
  return { ...reins, launch, output, hold, isHeld };
}

describe.runIf(needs('background commands', { bwrap: 'bubblewrap', socat: 'socat' }))(
  'a background command',
  () => {
    test('serves the browser from the sandbox, with no timeout and no lock, until it is stopped', async () => {
      const { agent, launch, output, clock } = await start();
      const { handle, effects } = await launch('node server.js');
      expect(effects).toMatchObject({ complete: false, note: expect.stringContaining('unknown') });
      await expect.poll(async () => (await output(handle)).stdout).toBe('up\n');
      clock.advance(2 * HOUR);
      const { running, stdout, ports } = await output(handle);
      expect([running, stdout, ports.length]).toEqual([true, '', 1]);
      const url = `http://127.0.0.1:${ports[0].host_port}`;
      expect(await (await fetch(url)).text()).toBe('hello');
      expect((await agent.call('write_file', { path: 'a', content: '' })).status).toBe('ok');

      expect(await agent.call('shell_stop', { handle })).toMatchObject({ status: 'ok', running: false });
      await expect(fetch(url)).rejects.toThrow();
    });

    test('G8 keeps its newest output, and says how much was dropped', async () => {
      const { launch, output, person, agent } = await start();
      const { handle } = await launch('seq 200000');
      await expect.poll(() => person.api('backgroundCommands')).toEqual([]);
      const { stdout, dropped_characters, exit_code, message } = await output(handle);
      const more = await agent.call('read_more', { id: /id "(\w+)"/.exec(message)[1] });
      const kept = Number(/It has (\d+) characters/.exec(more.message)[1]);
      expect([stdout.slice(-7), kept + dropped_characters, exit_code]).toEqual(['200000\n', 1_288_895, 0]);
      expect(dropped_characters).toBeGreaterThan(0);
    });

    test("is its own agent's alone, and a person can stop it", async () => {
      const { hold, isHeld, connect, person } = await start();
      const handle = await hold();
      const other = await connect('other');
      for (const tool of ['shell_output', 'shell_stop']) {
        expect((await other.call(tool, { handle })).code).toBe('NOT_FOUND');
      }
      expect(await person.api('backgroundCommands')).toMatchObject([
        { handle, agent: 'coder', confined: true },
      ]);
      await person.api('stopBackgroundCommand', { handle });
      expect(isHeld()).toBe(false);
    });

    test('G4 ends when its agent is revoked', async () => {
      const { hold, isHeld, person } = await start();
      await hold();
      await person.api('revokeAgent', { id: (await person.traces())[0].agent_id });
      await expect.poll(isHeld).toBe(false);
    });

    test('G4 ends when Reins does, and leaves nothing behind', async () => {
      const { hold, isHeld, plane, workspace } = await start();
      await hold();
      await plane.close();
      expect([isHeld(), existsSync(join(workspace, '.reins'))]).toEqual([false, false]);
    });

    test('ends when Reins is killed, and its placeholders and temporary folder go too', async () => {
      const setup = { workspace: gitRepo(files), args: ['--port', '0', '--mode', 'auto'] };
      const { workspace } = setup;
      const first = await serve(setup);
      await (await first.connect()).call('run_shell', { command: 'sh hold.sh', background: true });
      await expect.poll(() => existsSync(join(workspace, 'locked'))).toBe(true);
      const running = join(process.env.HOME, '.cache/reins-sandbox/running');
      const temporary = () =>
        readdirSync(running, { recursive: true }).filter((path) => /\/tmp-\w+$/.test(path));
      expect(temporary()).toHaveLength(1);
      await first.stop('SIGKILL');
      const hidden = () => readdirSync(workspace).filter((name) => name.startsWith('.'));
      await expect.poll(() => [hidden(), temporary()]).toEqual([['.git'], []]);
      const agent = await (await serve(setup)).connect();
      expect((await agent.call('run_shell', { command: 'sh wait.sh' })).status).toBe('ok');
      expect(readText(workspace, '.git/info/exclude')).not.toMatch(/Reins|mcp/);
    });

    test('G1 stays confined after another command has cleaned up', async () => {
      const { agent, launch, output, workspace } = await start();
      const { handle } = await launch('sh late.sh');
      await agent.call('run_shell', { command: 'touch a' });
      writeFiles(workspace, { go: '' });
      await expect.poll(async () => (await output(handle)).exit_code).toBeGreaterThan(0);
      expect(existsSync(join(workspace, '.mcp.json'))).toBe(false);
    });

    test('G8 is one of at most eight for an agent', async () => {
      const { launch } = await start();
      for (let count = 0; count < 8; count++) expect((await launch(`sleep 60${count}`)).status).toBe('ok');
      expect((await launch('sleep 700')).code).toBe('LIMIT_EXCEEDED');
    });
  },
);
