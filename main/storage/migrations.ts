/** Migration N is entry N - 1. Once released, an entry never changes; add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    link TEXT NOT NULL,
    record TEXT NOT NULL,
    content TEXT
  ) STRICT;
  CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'audit events are append-only'); END;
  CREATE TRIGGER events_are_only_pruned BEFORE DELETE ON events
    WHEN OLD.seq > coalesce((SELECT value ->> 'seq' FROM state WHERE key = 'pruned'), 0)
    BEGIN SELECT RAISE(ABORT, 'audit events are append-only'); END;

  -- The latest event of each trace that has not ended, so that a restart can close it.
  CREATE TABLE open_traces (id TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE idempotency_keys (
    key TEXT PRIMARY KEY,
    intent TEXT NOT NULL,
    request TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX idempotency_keys_by_age ON idempotency_keys (at);
  `,
];
