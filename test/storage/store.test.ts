import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { reins } from '../support/command.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { KEYRING_PROGRAMS, startKeyring } from '../support/keyring.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const tryToServe = (dataDir, { port = '0', ...options } = {}) =>
  reins(['serve', '--data-dir', dataDir, '--port', port], options);
const failure = (message) => ({ code: 1, stdout: '', stderr: expect.stringMatching(message) });

describe('the store', () => {
  test('is owner-only, in WAL mode, append-only and chained from its first event', async () => {
    const { dataDir, approved, person } = await startReins();
    await approved('write_file', { path: 'a', content: 'x' });
    await person.traces();
    for (const name of ['.', ...readdirSync(dataDir, { recursive: true })])
      expect(statSync(join(dataDir, name)).mode & 0o077, name).toBe(0);

    const db = new Database(join(dataDir, 'reins.db'));
    expect(db.pragma('journal_mode', { simple: true })).toBe('wal');
    expect(() => db.exec("UPDATE events SET record = ''")).toThrow(/append-only/);
    expect(() => db.exec('DELETE FROM events')).toThrow(/append-only/);
    const rows = db.prepare('SELECT * FROM events').all();
    db.close();
    let previous = '0'.repeat(64);
    for (const { seq, link, record, content } of rows) {
      expect(link).toBe(sha256(`${previous}:${seq}:${sha256(record)}`));
      expect(JSON.parse(record).content_digest).toBe(content === null ? undefined : sha256(content));
      previous = link;
    }
    const types = rows.map(({ record }) => JSON.parse(record).type);
    expect(types.filter((type) => type.startsWith('trace.'))).toEqual([
      'trace.asked',
      'trace.started',
      'trace.ended',
    ]);
  });

  test.each([
    [
      'from a newer version',
      /newer version/,
      (file) => new Database(file).exec('PRAGMA user_version = 999').close(),
    ],
    ['that is damaged', /damaged.*kept/, (file) => writeFileSync(file, 'not a database '.repeat(500))],
  ])('%s is refused untouched', async (_, message, spoil) => {
    const { dataDir, stop } = await serve();
    await stop();
    const file = join(dataDir, 'reins.db');
    spoil(file);
    const before = sha256(readFileSync(file));
    expect(await tryToServe(dataDir)).toEqual(failure(message));
    expect(sha256(readFileSync(file))).toBe(before);
  });

  test('G3 G5 after kill -9, what was acknowledged is there and nothing runs again', async () => {
    const first = await serve({ args: ['--port', '0', '--hold', '0'] });
    const { dataDir, workspace } = first;
    const [agent, person] = [await first.connect(), await first.signIn()];
    const running = await agent.call('run_shell', {
      command: 'echo $$ >> count; sleep 60',
      unconfined: true,
    });
    await person.approve();
    await expect.poll(() => readText(workspace, 'count')).toMatch(/\n/);
    const waiting = await agent.call('write_file', { path: 'never', content: '' });
    const acknowledged = [];
    for (let n = 0; n < 20; n++) acknowledged.push((await agent.call('list_files')).trace_id);
    await first.stop('SIGKILL');
    await expect.poll(() => existsSync(`/proc/${readText(workspace, 'count').trim()}/cwd`)).toBe(false);

    const second = await serve({ dataDir, workspace });
    const traces = await (await second.signIn()).traces();
    expect(traces.map(({ trace_id }) => trace_id)).toEqual(expect.arrayContaining(acknowledged));
    expect(traces.find(({ id }) => id === running.approval_id).status).toBe('interrupted');
    const again = await second.connect();
    expect(await again.outcome(running)).toMatchObject({ status: 'error', code: 'INTERRUPTED' });
    expect(await again.outcome(waiting)).toMatchObject({
      status: 'denied',
      message: expect.stringMatching(/expired by restart/),
    });
    expect(readText(workspace, 'count')).toMatch(/^\d+\n$/);
    expect(existsSync(join(workspace, 'never'))).toBe(false);
  });
});

describe('starting', () => {
  test('names a second instance and a port in use', async () => {
    const { dataDir, baseUrl } = await serve();
    expect(await tryToServe(dataDir)).toEqual(failure(/already running/));
    expect(await tryToServe(tempFolder(), { port: new URL(baseUrl).port })).toEqual(
      failure(/Port \d+ is already in use.*--port/),
    );
  });

  test('names a read-only data folder', async () => {
    const dataDir = tempFolder();
    chmodSync(dataDir, 0o500);
    expect(await tryToServe(dataDir)).toEqual(failure(/not writable.*--data-dir/));
  });

  test.each([['--port', 'x'], ['--mode', 'bypassPermissions'], ['--agent', '<b>'], ['--nope']])(
    'calls %s %s wrong usage',
    async (...args) => {
      expect((await reins(['serve', ...args])).code).toBe(2);
    },
  );
});

describe.runIf(needs('a full disk', { bwrap: 'bubblewrap' }))('a full disk', () => {
  const smallDisk = (folder, bytes) => [
    'bwrap',
    '--die-with-parent',
    '--dev-bind',
    '/',
    '/',
    '--size',
    `${bytes}`,
    '--tmpfs',
    folder,
  ];

  test('is named at the start', async () => {
    const dataDir = tempFolder();
    expect(await tryToServe(dataDir, { wrapper: smallDisk(dataDir, 4096) })).toEqual(failure(/disk/));
  });

  test('G5 stops every action with a clear message, until there is room again', async () => {
    const dataDir = tempFolder();
    const app = await serve({
      dataDir,
      wrapper: smallDisk(dataDir, 2 ** 21),
      args: ['--port', '0', '--mode', 'acceptEdits'],
    });
    const [agent, person] = [await app.connect(), await app.signIn()];
    const inner = readFileSync(`/proc/${app.child.pid}/task/${app.child.pid}/children`, 'utf8').trim();
    const filler = `/proc/${inner}/root${dataDir}/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(2 ** 21))).toThrow(/ENOSPC/);

    const write = () => agent.call('write_file', { path: 'a', content: 'x' });
    expect(await write()).toMatchObject({
      code: 'DISK_FULL',
      message: expect.stringMatching(/Nothing was done.*disk is full/),
    });
    expect(existsSync(join(app.workspace, 'a'))).toBe(false);
    expect(await agent.call('read_file', { path: 'README.md' })).not.toHaveProperty('content');
    expect((await person.api('status')).alerts[0].message).toMatch(/disk is full/);

    rmSync(filler);
    expect(await write()).toMatchObject({ status: 'ok' });
    expect((await person.api('status')).alerts).toEqual([]);
  });
});

describe.runIf(needs('the keychain', KEYRING_PROGRAMS))('the keychain', () => {
  test('holds the signing key, and when locked or away it never causes a new one', async () => {
    const { env, lock } = await startKeyring();
    const { dataDir, stop, signIn } = await serve({ env });
    expect((await (await signIn()).api('status')).keyStorage).toBe('keychain');
    await stop();
    await (await serve({ dataDir, env })).stop();

    expect(await tryToServe(dataDir)).toEqual(failure(/Unlock it/));
    lock();
    expect(await tryToServe(dataDir, { env })).toEqual(failure(/Unlock it/));
    expect(await tryToServe(tempFolder(), { env })).toEqual(failure(/Unlock it/));
    expect(existsSync(join(dataDir, 'keys'))).toBe(false);
  });
});
