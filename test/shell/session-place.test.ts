import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gitRepo, tempFolder, writeFiles } from '../support/folders.ts';
import { hasSandbox, startConfined, terminal } from '../support/sandbox.ts';

const SECRET = 'API_TOKEN=q8Zr2LmX0vTb7KcW4nYd\n';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.runIf(hasSandbox("a session's place", { curl: 'curl' }))('a session', () => {
  test('has a /tmp of its own, which lasts between its commands and goes with it', async () => {
    const home = tempFolder();
    const { ok, connect, plane } = await startConfined({ env: { HOME: home } });
    const name = `/tmp/kept-${process.pid}`;
    await ok(`cp README.md ${name} && echo more > $TMPDIR/second`);
    expect([await ok(`cat ${name} /tmp/second`), existsSync(name)]).toEqual(['# Test\nmore', false]);
    const command = `test -e ${name} || find ~/.cache/reins-sandbox -name second`;
    expect(await (await connect('other')).call('run_shell', { command })).toMatchObject({ stdout: '' });
    await plane.close();
    expect(readdirSync(home, { recursive: true }).filter((path) => /running\/.*\//.test(path))).toEqual([]);
  });

  test('reaches its own server unasked, and never the stranger on the same port', async () => {
    const port = await listen(createServer((_, response) => response.end('stranger')));
    const files = {
      'server.js': `require('http').createServer((_, r) => r.end('own')).listen(${port}, '127.0.0.1')`,
    };
    const { ok, run, launch, connect, person } = await startConfined({ files });
    const curl = `curl -s http://127.0.0.1:${port}`;
    const state = await launch('node server.js');
    expect(await ok(`${curl} && ${curl} --noproxy '*'`)).toBe('ownown');
    expect((await state()).ports).toEqual([{ port, host_port: expect.toSatisfy((given) => given !== port) }]);
    expect(await state('shell_stop')).not.toHaveProperty('note');
    expect(await run(curl)).toMatchObject({ code: 'COMMAND_FAILED', stdout: '' });

    await (await connect('other')).call('run_shell', { command: curl });
    const { id } = await person.card();
    expect(JSON.stringify(await person.api('approvalPreview', { id }))).toContain(
      'this session did not start',
    );
  });

  test('has Unix sockets of its own, or says that the kernel allows none', async () => {
    const files = {
      'server.js': `require('http').createServer((_, r) => r.end('own')).listen(process.argv[2])`,
    };
    const { ok, run, launch } = await startConfined({ files });
    const first = await run(`node -e "net.createServer().listen('/tmp/a.sock', process.exit)"`);
    if (first.status !== 'ok') return expect(first.message).toContain('the sandbox allows none');
    await launch('node server.js /tmp/b.sock');
    await ok('until [ -S /tmp/b.sock ]; do sleep 0.02; done');
    expect(await ok('curl -s --unix-socket /tmp/b.sock --noproxy "*" http://localhost/')).toBe('own');
  });

  test("goes through the user's own proxy, whose password it never sees", async () => {
    const seen = [];
    const note = ({ method, url, headers }) =>
      seen.push(`${method} ${url} ${atob(headers['proxy-authorization'].slice(6))}`);
    const proxy = createServer((request, response) => response.end(`plain ${note(request)}\n`));
    proxy.on('connect', (request, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.once('data', () => socket.end(`HTTP/1.0 200 OK\r\n\r\ntunnel ${note(request)}\n`));
    });
    const url = `http://me:open%20sesame%@127.0.0.1:${await listen(proxy)}`;
    const policy = 'rules: [{ effect: allow, action: http/connect, where: { host: packages.invalid } }]';
    const env = { http_proxy: url, https_proxy: url, no_proxy: 'other.invalid' };
    const { ok } = await startConfined({ policy, env });
    const command =
      'curl -s packages.invalid/a; curl -s --proxytunnel packages.invalid; env | grep sesame || true';
    expect(await ok(command)).toBe('plain 1\ntunnel 2');
    expect(seen).toEqual([
      'GET http://packages.invalid/a me:open sesame%',
      'CONNECT packages.invalid:80 me:open sesame%',
    ]);
  });

  test("G7 uncovers no secret by moving its folder, and reads none of another project's", async () => {
    const home = tempFolder({
      'small/org/app/.env': SECRET,
      'code/org/app/.env': SECRET,
      'code/org/app/a': 'a\n',
    });
    for (let count = 0; count < 1600; count++) mkdirSync(join(home, 'code', `many-${count}`));
    const workspace = join(home, 'code/org/mine');
    terminal(home, `mv ${gitRepo()} ${workspace}`);
    writeFiles(workspace, {
      'api/.env': SECRET,
      'node_modules/a': '',
      'peek.sh': 'cat node_modules/api/.env ~/small/org/app/.env ~/code/org/app/.env 2>/dev/null | wc -c',
      'other.sh': 'cat ../app/a',
    });
    const { ok, run } = await startConfined({ workspace, env: { HOME: home } });
    await ok('mv api node_modules/');
    expect([await ok('sh peek.sh'), await ok('ls ../app >/dev/null; sh peek.sh')]).toEqual(['0', '0']);
    expect((await run('sh other.sh')).message).toContain('only to a command that names it');
    expect(await ok('ls -d ../app/a && sh other.sh')).toBe('../app/a\na');
  });

  test('is told what the sandbox refused, and nothing when it refused nothing', async () => {
    const files = {
      'read.sh': 'cat .env; true',
      'write.sh': 'touch ~/a',
      'own.sh': 'cat missing; echo Permission denied; exit 1',
    };
    const { run, launch, workspace } = await startConfined({ files });
    writeFiles(workspace, { '.env': SECRET });
    expect((await run('sh own.sh')).message).toBe('The command exited with code 1.');
    expect(await run('sh read.sh')).toMatchObject({
      status: 'ok',
      note: expect.stringContaining('hides .env'),
    });
    expect((await run('sh write.sh')).message).toContain(`refused a write to ${process.env.HOME}/a`);
    await run('git init inner');
    expect((await run('mv inner other')).message).toContain('holds inner in place');
    expect((await run('git mv own.sh .claude/')).message).toContain('Use mv or cp');
    const state = await launch('git tag v1; sleep 600');
    await expect.poll(async () => (await state()).note).toContain('Run it in the foreground');
  });
});
