import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { messageOf, ReinsError, systemCode } from '../../shared/errors';
import { MIGRATIONS } from './migrations';

export type Db = Database.Database;

export const storeFile = (folder: string) => join(folder, 'reins.db');

/** SQLite gives its side files the mode of the database, so that is created first, owner-only. */
export function openPrivate(file: string, options?: Database.Options): Db {
  if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  return new Database(file, options);
}

export function openStore(folder: string): Db {
  const file = storeFile(folder);
  if (existsSync(file)) readStore(folder).close();

  const db = openPrivate(file);
  try {
    // A commit survives `kill -9`. Those that must also survive power loss go through `synced`.
    db.exec(
      'PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON',
    );
    // Or moving a record between pages would leave a copy for pruning to miss.
    db.exec('PRAGMA secure_delete = FAST');
    db.transaction(() => {
      const pending = MIGRATIONS.slice(versionOf(db));
      for (const migration of pending) db.exec(migration);
      if (pending.length > 0) db.pragma(`user_version = ${MIGRATIONS.length}`);
    }).immediate();
    return db;
  } catch (error) {
    db.close();
    throw explain(file, error);
  }
}

/** A store in memory, with a copy of what the one in `folder` remembers and none of its events. */
export function openScratchStore(folder: string): Db {
  const scratch = new Database(':memory:').exec(MIGRATIONS.join(';'));
  if (!existsSync(storeFile(folder))) return scratch;
  const real = readStore(folder);
  const insert = scratch.prepare('INSERT INTO state VALUES (@key, @value)');
  for (const row of real.prepare('SELECT * FROM state ORDER BY rowid').all()) insert.run(row);
  real.close();
  return scratch;
}

/** Opens the store without changing it, and refuses one that this version cannot read. */
export function readStore(folder: string): Db {
  const file = storeFile(folder);
  if (!existsSync(file)) {
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      `There is no store in ${folder}. Start Reins once, or pass --data-dir.`,
    );
  }
  const db = new Database(file, { readonly: true });
  try {
    const version = versionOf(db);
    if (version > MIGRATIONS.length) {
      throw new ReinsError(
        'STORE_UNAVAILABLE',
        `${file} was written by a newer version of Reins (format ${version}; this one reads up to ${MIGRATIONS.length}). It is untouched. Update Reins.`,
      );
    }
    return db;
  } catch (error) {
    db.close();
    throw explain(file, error);
  }
}

/** Runs one transaction whose commit reaches the disk before this returns. */
export function synced<T>(db: Db, commit: () => T): T {
  db.exec('PRAGMA synchronous = FULL');
  try {
    return commit();
  } finally {
    db.exec('PRAGMA synchronous = NORMAL');
  }
}

function versionOf(db: Db): number {
  return Number(db.pragma('user_version', { simple: true }));
}

function explain(file: string, error: unknown): unknown {
  if (!/^SQLITE_(CORRUPT|NOTADB)/.test(systemCode(error) ?? '')) return error;
  return new ReinsError(
    'STORE_UNAVAILABLE',
    `The store ${file} is damaged (${messageOf(error)}). It has been kept as it is. Restore it from a backup, or move it aside to start a new one.`,
  );
}
