import { join } from 'node:path';
import Database from 'better-sqlite3';
import { messageOf, ReinsError } from '../../../../shared/errors';
import { MiB } from '../../../../shared/limits';
import { type Db, openPrivate } from '../../../storage/database';

export const historyFile = (dataFolder: string) => join(dataFolder, 'history.db');
/** Where version 0.1.0 kept what files held. */
export const releasedUndoFolder = (dataFolder: string) => join(dataFolder, 'undo');

const FORMAT = 1;
const SCHEMA = `
  -- Each piece of content once, compressed and encrypted. Content of one piece has that piece's id.
  CREATE TABLE chunks (id TEXT PRIMARY KEY, sealed BLOB NOT NULL) STRICT;
  CREATE TABLE parts (content TEXT, place INTEGER, chunk TEXT NOT NULL, PRIMARY KEY (content, place)) STRICT, WITHOUT ROWID;

  -- What each watched folder held when it was last looked at.
  CREATE TABLE trees (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, used_at INTEGER NOT NULL) STRICT;
  CREATE TABLE known (
    tree INTEGER REFERENCES trees ON DELETE CASCADE,
    folder TEXT,
    name TEXT,
    record TEXT NOT NULL,
    content TEXT,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (tree, folder, name)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE actions (
    trace TEXT PRIMARY KEY,
    session TEXT,
    at INTEGER NOT NULL,
    state TEXT NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX actions_by_session ON actions (session);
  CREATE INDEX actions_by_state ON actions (state, at);

  -- A change with no trace is a git object that went while no action ran.
  CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trace TEXT REFERENCES actions ON DELETE CASCADE,
    root TEXT NOT NULL,
    at INTEGER NOT NULL,
    record TEXT NOT NULL,
    content_before TEXT,
    content_after TEXT,
    loses_object INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX changes_by_trace ON changes (trace);
  CREATE INDEX lost_objects ON changes (root, id) WHERE loses_object;

  CREATE TABLE undone (
    change INTEGER REFERENCES changes ON DELETE CASCADE,
    trace TEXT,
    PRIMARY KEY (change, trace)
  ) STRICT, WITHOUT ROWID;
`;

/** With no folder, it is a store that goes when it is closed. */
export function openHistory(dataFolder: string | undefined): Db {
  const file = dataFolder === undefined ? '' : historyFile(dataFolder);
  return checked(file, file === '' ? new Database('') : openPrivate(file), (db) => {
    db.exec(`
      PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = ${4 * MiB}; PRAGMA secure_delete = ON
    `);
    if (formatOf(db) === 0) db.transaction(() => db.exec(`${SCHEMA} PRAGMA user_version = ${FORMAT}`))();
  });
}

export function readHistory(dataFolder: string): Db {
  const file = historyFile(dataFolder);
  return checked(file, new Database(file, { readonly: true }));
}

const formatOf = (db: Db) => Number(db.pragma('user_version', { simple: true }));

function checked(file: string, db: Db, prepare?: (db: Db) => void): Db {
  try {
    if (formatOf(db) > FORMAT) throw new Error('a newer version of Reins wrote it');
    prepare?.(db);
    return db;
  } catch (error) {
    db.close();
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      `The history in ${file} cannot be opened (${messageOf(error)}). Moving that file aside starts a new one.`,
    );
  }
}
