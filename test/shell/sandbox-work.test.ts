import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';

async function listen(handler): Promise<string> {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

function bareRepo(): string {
  const folder = tempFolder();
  git(folder, 'init', '--bare');
  return folder;
}

/** Git's own server, behind a password. */
const gitServer = (folder: string) =>
  listen(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa('me:open-sesame')}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const [path, query = ''] = request.url.split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'me',
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      PATH_INFO: path,
      QUERY_STRING: query,
    };
    const answer = execFileSync('git', ['http-backend'], { env, input: await buffer(request) });
    const type = /Content-Type: (.*)\r/.exec(answer.toString())[1];
    response.writeHead(200, { 'content-type': type }).end(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
  });

const NEEDED = { bwrap: 'bubblewrap', socat: 'socat', npm: 'npm', 'ssh-agent': 'openssh-client' };

describe.runIf(needs('everyday work in the sandbox', NEEDED))('everyday work in the sandbox', () => {
  test('npm test runs unasked, with a server of its own', async () => {
    const check = `const server = require('http').createServer((_, r) => r.end('served')).listen(0, () => {
      const url = 'http://localhost:' + server.address().port;
      require('child_process').exec('curl -sf ' + url, async (error, proxied) => {
        console.log(proxied, await (await fetch(url)).text());
        process.exit(error ? 1 : 0);
      });
    });`;
    const files = {
      'package.json': '{"scripts":{"test":"node check.js"}}',
      'check.js': check,
    };
    const { agent } = await startReins({ files, mode: 'auto' });
    expect(await agent.call('run_shell', { command: 'npm test' })).toMatchObject({
      status: 'ok',
      stdout: expect.stringContaining('served served'),
    });
  });

  test('npm install asks for its registry, once', async () => {
    const source = tempFolder({ 'package/package.json': '{"name":"tiny","version":"1.0.0"}' });
    execFileSync('tar', ['czf', 'tiny.tgz', 'package'], { cwd: source });
    const registry = await listen(({ url }, response) => {
      const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `${registry}/tiny.tgz` } };
      const listing = { name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } };
      response.end(url === '/tiny' ? JSON.stringify(listing) : readFileSync(join(source, 'tiny.tgz')));
    });
    const files = { 'package.json': '{}', '.npmrc': `audit=false\nregistry=${registry}\n` };
    const { agent, person, workspace } = await startReins({ files, mode: 'auto' });
    const pending = await agent.call('run_shell', { command: 'npm install tiny' });
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ status: 'ok' });
    expect(readText(workspace, 'node_modules/tiny/package.json')).toContain('1.0.0');
  });

  test.each(['a repository', 'a linked worktree'])(
    "git commit keeps the user's identity and hooks in %s",
    async (kind) => {
      const main = gitRepo();
      writeFiles(main, { '.git/hooks/commit-msg': '#!/bin/sh\necho Hooked >> "$1"\n' });
      chmodSync(join(main, '.git/hooks/commit-msg'), 0o755);
      const workspace = kind === 'a repository' ? main : tempFolder();
      if (workspace !== main) git(main, 'worktree', 'add', workspace);
      const { agent } = await startReins({ workspace, mode: 'auto' });
      const command = 'touch a && git stash -u && git stash pop && git add -A && git commit -m Add';
      expect(await agent.call('run_shell', { command })).toMatchObject({ status: 'ok' });
      expect(git(workspace, 'show', '--name-only', '--format=%an: %s')).toBe('Test: Add Hooked\n\na');
    },
  );

  test('git push uses the credential helper, and its card shows what goes where', async () => {
    const remote = bareRepo();
    const url = await gitServer(remote);
    const { agent, person, workspace } = await startReins({ mode: 'auto' });
    git(workspace, 'remote', 'add', 'origin', url);
    git(workspace, 'config', 'credential.helper', '!printf "username=me\\npassword=open-sesame\\n" #');
    const pending = await agent.call('run_shell', { command: 'git push --force -u origin main' });
    const preview = JSON.stringify(await person.api('approvalPreview', { id: pending.approval_id }));
    for (const shown of ['Unconfined', `origin (${url})`, 'main → main (new)', ' Start', 'force push']) {
      expect(preview).toContain(shown);
    }
    expect((await person.approve()).reason).toContain('git push runs outside the sandbox');
    expect(await agent.outcome(pending)).toMatchObject({ status: 'ok' });
    expect(git(remote, 'rev-parse', 'main')).toBe(git(workspace, 'rev-parse', 'main'));
  });

  test('git push reaches the SSH agent', async () => {
    const folder = tempFolder({ ssh: 'ssh-add -l >&2 && shift && eval "$1"' });
    const env = { SSH_AUTH_SOCK: join(folder, 'agent') };
    const sshAgent = spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { stdio: 'ignore' });
    onTestFinished(() => void sshAgent.kill());
    await expect.poll(() => existsSync(env.SSH_AUTH_SOCK)).toBe(true);
    const addKey = 'ssh-keygen -q -t ed25519 -N "" -C test-key -f key && ssh-add -q key';
    execFileSync('sh', ['-c', addKey], { cwd: folder, env: { ...process.env, ...env } });

    const remote = bareRepo();
    const { approved, workspace } = await startReins({ env });
    git(workspace, 'config', 'core.sshCommand', `sh ${folder}/ssh`);
    git(workspace, 'config', 'ssh.variant', 'simple');
    const { stderr } = await approved('run_shell', { command: `git push localhost:${remote} main` });
    expect(stderr).toContain('test-key');
    expect(git(remote, 'log', '--format=%s', 'main')).toBe('Start');
  });

  test('G2 a push is refused if a commit was added after its card was shown', async () => {
    const remote = bareRepo();
    const { agent, person, workspace } = await startReins();
    git(workspace, 'remote', 'add', 'origin', remote);
    const pending = await agent.call('run_shell', { command: 'timeout 60 git push origin main' });
    git(workspace, 'commit', '--allow-empty', '--message', 'Unseen');
    await person.approve();
    expect((await agent.outcome(pending)).code).toBe('APPROVAL_STALE');
    expect(git(remote, 'branch')).toBe('');
  });
});
