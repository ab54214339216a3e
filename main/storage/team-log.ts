import type { Entry } from '../../shared/team/entries';
import type { Db } from './database';

// Entries are checked before they are stored, and a bundle's verifier checks them again, so their types are trusted here.

/** The log of each team that this device has been in. They stay after it has left, since its traces hold ballots. */
export function teamLogs(db: Db): Entry[][] {
  const hasTable = db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'team_entries'").get();
  if (!hasTable) return [];
  return db
    .prepare<[], string>('SELECT team FROM team_entries WHERE seq = 1 ORDER BY rowid')
    .pluck()
    .all()
    .map((team) => entriesOf(db, team));
}

function entriesOf(db: Db, team: string): Entry[] {
  return db
    .prepare<[string], string>('SELECT entry FROM team_entries WHERE team = ? ORDER BY seq')
    .pluck()
    .all(team)
    .map((entry) => JSON.parse(entry) as Entry);
}

export function entryAt(db: Db, team: string, seq: number): Entry | undefined {
  const entry = db
    .prepare<[string, number], string>('SELECT entry FROM team_entries WHERE team = ? AND seq = ?')
    .pluck()
    .get(team, seq);
  return entry === undefined ? undefined : (JSON.parse(entry) as Entry);
}

/** Makes these the entries that follow the first `after`. */
export function storeEntries(db: Db, team: string, after: number, entries: Entry[]): void {
  db.prepare('DELETE FROM team_entries WHERE team = ? AND seq > ?').run(team, after);
  const insert = db.prepare('INSERT INTO team_entries VALUES (?, ?, ?)');
  for (const [at, entry] of entries.entries()) insert.run(team, after + at + 1, JSON.stringify(entry));
}
