import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock } from '../../shared/clock.ts';
import { ReinsError } from '../../shared/errors.ts';
import { reins } from '../../test/support/command.ts';
import { readText, tempFolder } from '../../test/support/folders.ts';
import { serve } from '../../test/support/serve.ts';
import { Log, logFile } from './log.ts';

function logWith(mask = (text) => text) {
  const folder = tempFolder();
  return { folder, log: new Log(logFile(folder), systemClock, mask) };
}

test('G8 it is rotated, and keeps three owner-only files of about 2 MiB', () => {
  const { folder, log } = logWith();
  for (let n = 0; n < 800; n++) log.write('info', `entry ${n} ${'x'.repeat(100_000)}`);
  const names = readdirSync(folder).sort();
  expect(names).toEqual(['reins.log', 'reins.log.1', 'reins.log.2']);
  for (const name of names) {
    expect(statSync(join(folder, name)).size).toBeLessThan(2.1 * 2 ** 20);
    expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
  }
  expect(readText(folder, 'reins.log')).toContain('entry 799 ');
});

test('G7 text that cannot be masked is left out, and no text poses as an entry', () => {
  const { folder, log } = logWith((text) => (text.includes('secret') ? JSON.parse(text) : text));
  log.explain(new Error('a secret'), 'a test');
  log.write('warn', 'one\n2027-01-01 error two');
  expect(readText(folder, 'reins.log')).toMatch(
    /^\S+ error An entry was left out.*\n\S+ warn one\n {2}2027-01-01 error two\n$/,
  );
});

test('an expected error is told as it is, and an unexpected one is logged once', () => {
  const { folder, log } = logWith();
  const expected = new ReinsError('NOT_FOUND', 'There is none.');
  expect(log.explain(expected, 'a test')).toBe(expected);
  const told = log.explain(new RangeError('inner'), 'a test');
  expect(log.explain(told, 'again')).toBe(told);
  expect(readText(folder, 'reins.log').match(/ error .*/g)).toEqual([
    ` error [${told.data.log_ref}] a test: RangeError: inner`,
  ]);
});

test('an error that nothing catches does not end Reins, and `doctor` says where the log is', async () => {
  const stray = tempFolder({
    'stray.cjs': `process.on('SIGUSR2', () => { Promise.reject(new Error('rejected')); throw new Error('thrown'); });`,
  });
  const app = await serve({ env: { NODE_OPTIONS: `--require ${stray}/stray.cjs` } });
  app.child.kill('SIGUSR2');
  await expect.poll(() => readText(app.dataDir, 'reins.log')).toMatch(/Error: thrown.*Error: rejected/s);
  expect((await (await app.connect()).call('list_files')).status).toBe('ok');
  const { checks } = JSON.parse((await reins(['doctor', '--json', '--data-dir', app.dataDir])).stdout);
  expect(checks.find(({ check }) => check === 'log').detail).toContain(join(app.dataDir, 'reins.log'));
});
