import { fstatSync, fsyncSync, readdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDurably } from '../../hub/database/durable-pglite.ts';
import { tempFolder } from '../support/folders.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

test('the embedded database flushes its first files, each commit and each checkpoint', async () => {
  const flushed = new Set();
  const flush = fsyncSync.getMockImplementation();
  fsyncSync.mockImplementation((descriptor) => {
    flush(descriptor);
    flushed.add(fstatSync(descriptor).ino);
  });
  const cluster = join(tempFolder(), 'hub');
  const isFlushed = (path) => flushed.has(statSync(join(cluster, path)).ino);
  const database = await openDurably(cluster);
  onTestFinished(() => database.close());
  const valueOf = async (call) => (await database.query(`select ${call} as value`)).rows[0].value;

  const catalogue = readdirSync(join(cluster, 'base/1')).map((name) => `base/1/${name}`);
  expect(['..', '.', 'PG_VERSION', ...catalogue].filter((path) => !isFlushed(path))).toEqual([]);

  await database.exec('create table notes (text text)');
  const table = await valueOf(`pg_relation_filepath('notes')`);
  flushed.clear();
  await database.exec(`insert into notes values ('kept')`);
  expect(isFlushed(`pg_wal/${await valueOf('pg_walfile_name(pg_current_wal_lsn())')}`)).toBe(true);

  await database.exec('checkpoint');
  expect([table, 'global/pg_control', 'pg_xact'].filter((path) => !isFlushed(path))).toEqual([]);
});

test('a cluster that lacks a file is refused with its cause, and is left as it is', async () => {
  const cluster = join(tempFolder(), 'hub');
  const made = await openDurably(cluster);
  await made.exec(`create table notes as select 'kept' as text`);
  await made.close();
  for (const name of ['PG_VERSION', 'global/pg_control']) {
    const file = join(cluster, name);
    renameSync(file, `${cluster}.aside`);
    await expect(openDurably(cluster).then((opened) => opened.close())).rejects.toThrow('restore a backup');
    renameSync(`${cluster}.aside`, file);
  }
  const again = await openDurably(cluster);
  onTestFinished(() => again.close());
  expect((await again.query('select text from notes')).rows).toEqual([{ text: 'kept' }]);
});
