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
  `
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL,
    agent_name TEXT NOT NULL,
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    active_at INTEGER NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX sessions_by_name ON sessions (agent_name, number);
  CREATE INDEX sessions_by_state ON sessions (state, agent_id, active_at);
  CREATE INDEX sessions_by_activity ON sessions (active_at);

  -- What a client's calls know their session by: its id for a conversation, or a connection's id.
  CREATE TABLE session_keys (
    key TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX session_keys_by_session ON session_keys (session_id);

  -- Whether the action may have begun. Format 1 told that only by a step of the trace.
  ALTER TABLE open_traces ADD COLUMN started INTEGER NOT NULL DEFAULT 0;
  UPDATE open_traces SET started = EXISTS (
    SELECT 1 FROM events, json_each(events.record, '$.trace.steps') AS step
    WHERE events.seq = open_traces.seq AND json_valid(events.record) AND step.value ->> 'name' = 'started'
  );
  `,
  `
  CREATE TABLE turns (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (session_id, number)
  ) STRICT;
  `,
  `
  -- A record may give way to the stand-in that says it was erased, once.
  DROP TRIGGER events_are_never_changed;
  CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
    WHEN NOT (NEW.seq = OLD.seq AND NEW.link = OLD.link AND NEW.content IS NULL
      AND NEW.record LIKE '%,"stands_for":"%' AND OLD.record NOT LIKE '%,"stands_for":"%')
    BEGIN SELECT RAISE(ABORT, 'audit events are append-only'); END;
  `,
  `
  -- The signed log of each team that this device has joined.
  CREATE TABLE team_entries (
    team TEXT NOT NULL,
    seq INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (team, seq)
  ) STRICT;
  `,
  `
  -- Large content, whose event holds only the key. A key is unclaimed until that event has been appended.
  CREATE TABLE content_pieces (
    key TEXT NOT NULL,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (key, number)
  ) STRICT;
  CREATE TABLE unclaimed_content (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE TRIGGER pieces_are_erased_too AFTER UPDATE OF content ON events WHEN OLD.content GLOB 'pieces:*'
    BEGIN DELETE FROM content_pieces WHERE key = OLD.content; END;
  CREATE TRIGGER pieces_are_pruned_too AFTER DELETE ON events WHEN OLD.content GLOB 'pieces:*'
    BEGIN DELETE FROM content_pieces WHERE key = OLD.content; END;
  `,
];
