import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { build } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../../../shared/clock.ts';
import { MINUTE } from '../../../../shared/limits.ts';
import { tempFolder } from '../../../../test/support/folders.ts';
import { needs, which } from '../../../../test/support/needs.ts';
import { isRunning } from '../../../../test/platform/system.ts';
import { capture } from '../../capture.ts';
import { ProcessGroup } from '../../process-group.ts';
import { Toolchain } from '../../toolchain.ts';
import { listenOnLoopback } from '../proxy.ts';
import { selfTest } from '../self-test.ts';
import { SeatbeltSandbox } from './seatbelt-sandbox.ts';

const canRun =
  process.platform !== 'win32' &&
  needs('all around Seatbelt', { lsof: 'lsof', netstat: 'net-tools', ps: 'procps' });

/** All but the kernel's part: a `sandbox-exec` that enforces nothing, with the real `netstat`, `lsof` and `ps`. */
function unenforced(programs = {}) {
  const sandboxExec = join(tempFolder({ exec: '#!/bin/sh\nshift 2; exec "$@"' }), 'exec');
  chmodSync(sandboxExec, 0o755);
  return new SeatbeltSandbox({
    sandboxExec,
    netstat: which('netstat'),
    lsof: which('lsof'),
    ps: which('ps'),
    ...programs,
  });
}

async function confine(place, argv: string[], dial = () => Promise.reject(new Error('Refused.'))) {
  const root = tempFolder();
  const bounds = { workspace: root, writable: [root], visible: [], reserved: [], restrictions: [], dial };
  const confinement = await place.confine({ argv, cwd: root, env: { PATH: process.env.PATH } }, bounds);
  onTestFinished(confinement.release);
  const run = async () => (await capture(confinement.launch, systemClock, MINUTE)).stdout;
  return { ...confinement, run, profile: readFileSync(confinement.launch.argv[2], 'utf8') };
}

describe.runIf(canRun)('the Seatbelt back end', () => {
  test('G1 fails the self-test where the profile is not enforced, or the open ports cannot be listed', async () => {
    const test = (backEnd) => selfTest(backEnd, new Toolchain(process.env), systemClock);
    expect(await test(unenforced())).toMatch(/could write outside.*secret.*protected.*port.*socket.*objects/);
    expect(await test(unenforced({ netstat: which('true') }))).toMatch(/netstat does not list/);
    expect(await unenforced({ sandboxExec: '/no/such/file' }).problem()).toMatch(/needs \/no\/such\/file/);
  });

  test("closes the machine's ports and not its session's, and its proxy serves only the command", async () => {
    const machines = createServer(({ headers }, out) =>
      out.end(`machine ${headers['proxy-authorization']}\n`),
    );
    onTestFinished(() => void machines.close());
    const taken = await listenOnLoopback(machines);
    const place = unenforced().newPlace(tempFolder());
    const serve = "require('http').createServer((_, out) => out.end('own\\n')).listen(0, '127.0.0.1')";
    const server = await confine(place, [process.execPath, '-e', serve]);
    const group = new ProcessGroup(server.launch, systemClock, () => {});
    onTestFinished(() => group.kill());
    await expect.poll(() => server.forwardPorts().list()).toHaveLength(1);
    const [{ port }] = await server.forwardPorts().list();

    const dialled = [];
    const script = `for port; do curl -s http://127.0.0.1:$port; done
      curl -s -w '%{http_code}' --proxy "\${http_proxy#*@}" http://127.0.0.1:$1`;
    const client = await confine(place, ['sh', '-c', script, 'sh', `${port}`, `${taken}`], async (_, to) => {
      dialled.push(to);
      return { socket: connect(taken, '127.0.0.1') };
    });
    expect([await client.run(), dialled]).toEqual(['own\nmachine undefined\n407', [taken]]);
    expect(client.profile).toContain(`(remote tcp "*:${taken}")`);
    expect(client.profile).toMatch(/local tcp "\*:7346".*remote tcp "\*:7346"/s);
    expect(client.profile).not.toContain(`:${port}"`);
    const stranger = await confine(unenforced().newPlace(tempFolder()), ['true']);
    expect(stranger.profile).toContain(`(remote tcp "*:${port}")`);
  });

  test("leads mktemp to the session's folder, and ends what left the command's group", async () => {
    const temporary = tempFolder();
    const daemon = `const child = require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)'],
      { detached: true, stdio: 'ignore' }); console.log(String(child.pid)); child.unref()`;
    const script = 'mktemp; mktemp -d -t named; mktemp here.XXXXXX; "$0" -e "$1"';
    const command = await confine(unenforced().newPlace(temporary), [
      'sh',
      '-c',
      script,
      process.execPath,
      daemon,
    ]);
    const lines = (await command.run()).replaceAll(temporary, '$TMPDIR').split('\n');
    expect(lines.slice(0, 3).map((line) => line.replace(/\.\w+$/, ''))).toEqual([
      '$TMPDIR/tmp',
      '$TMPDIR/named',
      'here',
    ]);

    const state = async () =>
      (
        await capture(
          { argv: [which('ps'), '-o', 'stat=', '-p', lines[3]], cwd: '/', env: {} },
          systemClock,
          MINUTE,
        )
      ).stdout;
    expect(await state()).toMatch(/^[^Z\s]/);
    await command.release();
    await expect.poll(state).toMatch(/^(Z.*)?\s*$/);
  });

  test('G1 ends what left its group when Reins is killed, so that it cannot meet the next Reins', async () => {
    const [outDir, own, mark] = [tempFolder(), tempFolder(), randomUUID()];
    const ssr = join(import.meta.dirname, 'janitor.ts');
    await build({
      ...{ configFile: false, logLevel: 'error' },
      build: { ssr, outDir, rollupOptions: { output: { entryFileNames: 'janitor.mjs' } } },
    });
    const [left, other] = [mark, randomUUID()].map((REINS_SANDBOX) => {
      const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)'], {
        detached: true,
        env: { REINS_SANDBOX },
      });
      onTestFinished(() => void child.kill());
      return child;
    });
    const script = `import('./janitor.mjs').then((made) => made.startJanitor(...process.argv.slice(1))).then(console.log)`;
    const reins = spawn(process.execPath, ['-e', script, which('ps'), mark, own], { cwd: outDir });
    await once(reins.stdout, 'data');
    expect(isRunning(left.pid)).toBe(true);
    reins.kill('SIGKILL');
    await expect.poll(() => existsSync(own)).toBe(false);
    expect([isRunning(left.pid), isRunning(other.pid)]).toEqual([false, true]);
  });
});
