import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ancestryOf, pastWrappers } from '../../main/platform/ancestors.ts';
import { capture } from '../../main/platform/capture.ts';
import { scrubbed } from '../../main/platform/environment.ts';
import { ProcessGroup } from '../../main/platform/process-group.ts';
import { shellLaunch } from '../../main/platform/shells.ts';
import { Toolchain } from '../../main/platform/toolchain.ts';
import { systemClock } from '../../shared/clock.ts';
import { MINUTE } from '../../shared/limits.ts';
import { tempFolder } from '../support/folders.ts';
import { isRunning, onWindows, underWine } from './system.ts';

const env = scrubbed(process.env);
const run = (argv, more = {}) => capture({ argv, cwd: tempFolder(), env, ...more }, systemClock, MINUTE);

const AWKWARD = [
  'a b',
  '',
  '"',
  'a"&echo no&"b',
  '%OS%',
  '!OS!',
  '^',
  'a\\',
  'a b\\',
  '\\\\"',
  '$HOME',
  '文件',
  '(a|b)>c',
];
const PRINT_ARGUMENTS = 'console.log(JSON.stringify(process.argv.slice(2)))';

/** On Windows, Node would itself end a child that is not detached. */
const WITH_CHILD = `
  const child = require('child_process').spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'ignore', detached: ${onWindows} });
  console.log(child.pid);
  process.stdin.once('data', () => process.exit(3));`;

async function startWithChild(script = 'setInterval(() => {}, 1000)', cwd = tempFolder()) {
  let output = '';
  const spec = { argv: [process.execPath, '-e', WITH_CHILD, script], cwd, env };
  const group = new ProcessGroup(spec, systemClock, (_, chunk) => (output += chunk), { interactive: true });
  await expect.poll(() => output).toMatch(/^\d+\n$/);
  expect(isRunning(Number(output))).toBe(true);
  return { group, child: Number(output) };
}

test('a program gets its arguments, input and variables as they are, and gives its exit code', async () => {
  const script = `${PRINT_ARGUMENTS}; console.error(require('fs').readFileSync(0) + process.env.GIVEN); process.exitCode = 7`;
  const argv = [process.execPath, join(tempFolder({ 'a.cjs': script }), 'a.cjs'), ...AWKWARD];
  const { stdout, ...rest } = await run(argv, { input: 'in ', env: { GIVEN: '值' } });
  expect(JSON.parse(stdout)).toEqual(AWKWARD);
  expect(rest).toMatchObject({ stderr: 'in 值\n', exitCode: 7 });
});

test("a program is found by name on its PATH, and npm's shim hands arguments on as text", async () => {
  const bin = join(
    tempFolder({
      'my (bin)/tool.cjs': PRINT_ARGUMENTS,
      'my (bin)/tool': `#!/bin/sh\nexec '${process.execPath}' "$0.cjs" "$@"\n`,
      'my (bin)/tool.cmd': `@ECHO off\r\n"${process.execPath}" "%~dp0\\tool.cjs" %*\r\n`,
    }),
    'my (bin)',
  );
  chmodSync(join(bin, 'tool'), 0o755);
  // Wine's cmd looks for variables a second time, which that of Windows does not.
  const words = AWKWARD.filter((word) => !(underWine && word === '%OS%'));
  const { stdout } = await run(['tool', ...words], {
    env: { ...env, PATH: [bin, tempFolder()].join(delimiter) },
  });
  expect(JSON.parse(stdout)).toEqual(words);
});

test('a program is not looked for in the working folder', async () => {
  const cwd = tempFolder({ planted: '#!/bin/sh\n', 'planted.cmd': '@exit 0\r\n' });
  chmodSync(join(cwd, 'planted'), 0o755);
  expect(await run(['planted'], { cwd })).toMatchObject({
    exitCode: 127,
    stderr: expect.stringMatching(/not found/),
  });
});

test('what a program started ends when it has exited', async () => {
  const { group, child } = await startWithChild();
  group.stdin.write('go');
  expect(await group.exitCode).toBe(3);
  await expect.poll(() => isRunning(child)).toBe(false);
});

test('a suspended tree stands still, goes on, and can be stopped', async () => {
  const folder = tempFolder({ beats: '' });
  const beats = () => statSync(join(folder, 'beats')).size;
  const { group, child } = await startWithChild(
    "setInterval(() => fs.appendFileSync('beats', '.'), 1)",
    folder,
  );
  await expect.poll(beats).toBeGreaterThan(0);
  group.suspend();
  // Another program's whole run is the time in which nothing may happen.
  await run([process.execPath, '-e', '']);
  const before = beats();
  await run([process.execPath, '-e', '']);
  expect(beats()).toBe(before);
  group.resume();
  await expect.poll(beats).toBeGreaterThan(before);
  group.suspend();
  group.stop();
  expect(await group.exitCode).toBe(137);
  await expect.poll(() => isRunning(child)).toBe(false);
});

test('a process is traced past a shell to the program that started it', async () => {
  const script = join(
    tempFolder({ 'a.cjs': 'console.log(process.pid, process.ppid); process.stdin.resume()' }),
    'a.cjs',
  );
  const shell = spawn(`"${process.execPath}" "${script}" && exit`, { shell: true });
  onTestFinished(() => shell.stdin.end());
  const [id, parent] = String(await once(shell.stdout, 'data'))
    .split(' ')
    .map(Number);
  expect((await ancestryOf(id)).slice(0, 3)).toEqual([id, shell.pid, process.pid]);
  expect(await pastWrappers(parent)).toBe(process.pid);
});

test('a command inherits what programs need, and no secret', () => {
  const given = { PATH: 'p', GITHUB_TOKEN: 's', Path: 'p', SystemRoot: 'r', appdata: 'a', Npm_Token: 's' };
  expect(Object.keys(scrubbed(given)).filter((name) => name in given)).toEqual(
    onWindows ? ['PATH', 'Path', 'SystemRoot', 'appdata'] : ['PATH'],
  );
});

test('G2 bash runs the very text that was judged', async () => {
  const cwd = tempFolder();
  const script = String.raw`printf '%s\n' 'a\\b' "c\"d" '文件 *' "$#$REINS_SCRIPT" > out; exit 5`;
  const launch = shellLaunch(new Toolchain(process.env), cwd, 'bash', script, env);
  expect(await capture({ ...launch, cwd }, systemClock, MINUTE)).toMatchObject({ exitCode: 5 });
  expect(readFileSync(join(cwd, 'out'), 'utf8')).toBe('a\\\\b\nc"d\n文件 *\n0\n');
});

if (onWindows)
  test("no bash but Git's is used", () => {
    const toolchain = new Toolchain({ Path: tempFolder({ 'bash.exe': '' }) });
    expect(() => shellLaunch(toolchain, tempFolder(), 'bash', '', env)).toThrow(/Git for Windows/);
  });
