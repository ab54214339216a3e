import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../test/support/clock.ts';
import { tempFolder } from '../../test/support/folders.ts';
import { ProcessGroup } from './process-group.ts';

function start(script, options, cwd = tempFolder()) {
  const clock = new TestClock();
  let output = '';
  const spec = { argv: ['sh', '-c', script], cwd, env: process.env };
  const group = new ProcessGroup(spec, clock, (_, chunk) => (output += chunk), options);
  return { group, clock, output: () => output };
}

test('a program that ignores the request to stop is killed', async () => {
  const { group, clock, output } = start('trap "" TERM; echo ready; sleep 600');
  await expect.poll(output).toBe('ready\n');
  group.stop();
  clock.advance(2000);
  expect(await group.exitCode).toBe(137);
  expect(group.endedBy).toBe('SIGKILL');
  expect(clock.pendingTimers).toBe(0);
});

test('a program that cannot start says so', async () => {
  const { group } = start('true', {}, join(tempFolder(), 'missing'));
  await expect(Promise.race([group.started, group.exitCode])).rejects.toThrow('ENOENT');
});

test('a suspended program still ends when Reins has gone', async () => {
  const { group, output } = start('echo $$; sleep 600');
  await expect.poll(output).toMatch(/^\d+\n$/);
  group.suspend();
  // This is all that the group sees of a `kill -9`.
  await expect.poll(() => group.tree.watcher).toBeDefined();
  group.tree.child.stdio[3].destroy();
  expect(await group.exitCode).toBe(137);
});
