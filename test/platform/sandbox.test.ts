import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../shared/clock.ts';
import { MINUTE } from '../../shared/limits.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { capture } from '../../main/platform/capture.ts';
import { Toolchain } from '../../main/platform/toolchain.ts';
import { chooseBackEnd, OS_HAS_SANDBOX } from '../../main/platform/sandbox/choose-back-end.ts';
import { listenOnLoopback } from '../../main/platform/sandbox/proxy.ts';
import { selfTest } from '../../main/platform/sandbox/self-test.ts';

const toolchain = new Toolchain(process.env);
const backEnd = chooseBackEnd(toolchain, systemClock);
const programs = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {};

async function confined(root: string, script: string, bounds = {}, ...args: string[]) {
  const { launch, release } = await backEnd.newPlace(tempFolder()).confine(
    { argv: ['/bin/sh', '-c', script, ...args], cwd: root, env: { PATH: process.env.PATH } },
    {
      ...{ workspace: root, writable: [root], reserved: [], visible: [], restrictions: [], lasting: false },
      dial: () => Promise.reject(new Error('This command has no network.')),
      ...bounds,
    },
  );
  return capture(launch, systemClock, MINUTE).finally(release);
}

if (!OS_HAS_SANDBOX)
  test('a system with no sandbox says so, and confines nothing', async () => {
    expect(await backEnd.problem()).toMatch(/no sandbox on/);
    await expect(confined(tempFolder(), ':')).rejects.toThrow(/no sandbox on/);
  });

if (OS_HAS_SANDBOX)
  describe.runIf(needs('the sandbox back end', programs))("this system's back end", () => {
    test('lacks nothing, and passes the self-test', async () => {
      expect(await backEnd.problem()).toBeUndefined();
      expect(await selfTest(backEnd, toolchain, systemClock)).toBeUndefined();
    });

    test('keeps a command to each kind of bound, whatever is in its paths, and leaves no placeholder', async () => {
      const folder = 'a "b" \\ [c]* (d|e)$ 中文';
      const files = { fixed: 'fixed\n', hidden: 'hidden\n', rewritten: 'before\n' };
      const top = tempFolder(
        Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
      );
      const [root, outside] = [join(top, folder), tempFolder()];
      symlinkSync(root, join(top, 'link'));
      const script = `cat fixed hidden "\${COPY:-rewritten}"
      for to in made fixed reserved "$0/made"; do echo new >"$to"; done`;
      const bounds = {
        reserved: [{ path: join(root, 'reserved') }],
        visible: [outside],
        restrictions: [
          { path: join(root, 'fixed'), as: 'read-only' },
          { path: join(root, 'reserved'), as: 'read-only' },
          { path: join(top, 'link', 'hidden'), as: 'hidden' },
          {
            path: join(root, 'rewritten'),
            as: 'rewritten',
            variable: 'COPY',
            change: (text) => text.toUpperCase(),
          },
        ],
      };
      const { stdout } = await confined(root, script, bounds, outside);

      expect(stdout.trim()).toBe('fixed\nBEFORE');
      expect(readdirSync(root).sort()).toEqual(['fixed', 'hidden', 'made', 'rewritten']);
      expect(['fixed', 'rewritten'].map((name) => readText(root, name))).toEqual(['fixed\n', 'before\n']);
      expect(readdirSync(outside)).toEqual([]);
    });

    test('lets ordinary work run: temporary files, a commit, and a test against a server of its own', async () => {
      const root = tempFolder({
        'test.js': `const server = require('http').createServer((_, out) => out.end('served')).listen(0, '127.0.0.1', async () => {
        console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
        process.exit();
      });`,
      });
      const script = `set -e; cat >"$(mktemp -d)/note" <<END\nnote\nEND
      git init -q; git add -A; git -c user.name=A -c user.email=a@example.invalid commit -qm Start; "$0" test.js`;
      const { stdout, stderr } = await confined(
        root,
        script,
        { visible: [process.execPath] },
        process.execPath,
      );
      expect(stdout, stderr).toBe('served\n');
      expect(existsSync(join(root, '.git', 'logs', 'HEAD'))).toBe(true);
    });

    test("reaches the machine's own server only through `dial`", async () => {
      const server = createServer((_, response) => response.end('answered'));
      onTestFinished(() => void server.close());
      const port = await listenOnLoopback(server);
      const dialled = [];
      const dial = async (...to) => (dialled.push(to), { socket: connect(port, '127.0.0.1') });
      const script = `curl -s --noproxy '*' "$0" || echo refused; curl -s "$0"`;
      const { stdout } = await confined(tempFolder(), script, { dial }, `http://127.0.0.1:${port}`);
      expect([stdout, dialled]).toEqual(['refused\nanswered', [['127.0.0.1', port, 'request']]]);
    });

    test('shows a likely reader its workspace and nothing else', async () => {
      const [root, other] = [tempFolder({ own: 'own\n' }), tempFolder({ other: 'other\n' })];
      const bounds = { writable: [], visible: [root], only: { programFolders: [] } };
      const { stdout } = await confined(root, 'cat own "$0/other"; echo new >made', bounds, other);
      expect([stdout, readdirSync(root)]).toEqual(['own\n', ['own']]);
    });
  });
