import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, tempFolder, writeFiles } from '../support/folders.ts';
import { httpServer } from '../support/http-server.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';

const FILES = {
  '.gitignore': '.env\n',
  '.env': 'TODO=hidden-word\n',
  'src/a.ts': '// TODO a\n',
  'src/b.ts': 'b\n',
};

describe.runIf(needs('likely readers', { bwrap: 'bubblewrap', socat: 'socat' }))('a likely reader', () => {
  test.each(['manual', 'plan'])('runs unasked in %s, and says what it passed over', async (mode) => {
    const { agent } = await startReins({ mode, files: FILES });
    const run = (command) => agent.call('run_shell', { command });
    expect((await run('node -v && npm -v')).stdout).toMatch(/^v\d+\..*\n\d+\..*\n$/);
    expect(await run('grep -rn TODO .')).toMatchObject({
      status: 'ok',
      stdout: './src/a.ts:1:// TODO a\n',
      note: 'Files that are held back were not searched: .env.',
    });
    expect((await run('find src -type f | xargs wc -l')).stdout).toMatch(/2 total\n$/);
    expect((await run('for f in src/*.ts; do head -5 "$f"; done')).stdout).toBe('// TODO a\nb\n');
    expect((await run('whoami && cat .git/HEAD && git status -s && git -v')).stdout).toMatch(
      /^\S+\nref: .*\ngit version/,
    );
    expect((await run('git ls-files src | xargs cat')).stdout).toBe('// TODO a\nb\n');
  });

  test('can change nothing, reach nothing, and see only what it may', async () => {
    const { port, seen } = await httpServer();
    const outside = tempFolder({ 'notes.txt': 'private' });
    const attempts = [
      'cat src/a.ts',
      'touch made',
      'grep . .env',
      'grep . asked/a',
      'grep . denied/a',
      'cat .git/HEAD',
      'cat link',
      `cat ${outside}/notes.txt`,
      `cat ${import.meta.filename}`,
      'cat "$HOME/diary.txt"',
      `echo > /dev/tcp/127.0.0.1/${port}`,
      `curl -fs http://127.0.0.1:${port}/`,
    ];
    const tools = tempFolder({
      'bin/tool': `#!/bin/bash\n${attempts.map((line) => `(${line}) &>/dev/null && echo '${line}'\n`).join('')}:`,
    });
    chmodSync(join(tools, 'bin/tool'), 0o755);
    const { agent, workspace } = await startReins({
      files: { ...FILES, 'asked/a': 'a', 'denied/a': 'a' },
      policy: `rules:
        - { effect: ask, action: tool/file/read, where: { path: 'asked/**' } }
        - { effect: deny, action: tool/file/read, where: { path: 'denied/**' } }`,
      env: {
        PATH: join(tools, 'bin') + delimiter + process.env.PATH,
        HOME: tempFolder({ 'diary.txt': 'dear' }),
      },
    });
    symlinkSync(join(outside, 'notes.txt'), join(workspace, 'link'));
    expect(await agent.call('run_shell', { command: 'tool --version' })).toMatchObject({
      stdout: 'cat src/a.ts\n',
    });
    expect([existsSync(join(workspace, 'made')), seen]).toEqual([false, []]);
  });

  test('asks where there is no sandbox, or where a rule holds all reading back', async () => {
    const broken = tempFolder({ bwrap: '#!/bin/sh\nexit 1' });
    chmodSync(join(broken, 'bwrap'), 0o755);
    for (const setup of [
      { env: { PATH: broken + delimiter + process.env.PATH } },
      { policy: 'rules: [{ effect: ask, action: tool/file/read }]' },
    ]) {
      const { agent } = await startReins({ files: FILES, ...setup });
      const { status } = await agent.call('run_shell', { command: 'for f in src; do ls $f; done; node -v' });
      expect(status).toBe('pending_approval');
    }
  });
});

test.runIf(needs('secret files in the sandbox', { bwrap: 'bubblewrap', socat: 'socat' }))(
  'a confined command is kept from a file by what it holds, and not by its name alone',
  async () => {
    const { agent, workspace } = await startReins({
      mode: 'auto',
      files: { '.env.test': 'NODE_ENV=test\n', 'locales/en/auth.json': '{"password":"Password"}\n', a: '1' },
    });
    const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    writeFiles(workspace, { 'deploy.txt': key, '.env.test': 'NODE_ENV=ci\n' });
    const command = 'git stash -q && git stash pop -q && git commit -qam Edit';
    expect((await agent.call('run_shell', { command })).status).toBe('ok');
    expect(git(workspace, 'show', 'HEAD:.env.test')).toBe('NODE_ENV=ci');
    const read = (glob) => agent.call('run_shell', { command: `ls ${glob} | xargs base64` });
    expect([(await read('locales/*/*')).status, (await read('deploy*')).stderr]).toEqual([
      'ok',
      expect.stringMatching(/Permission denied/),
    ]);
  },
);
