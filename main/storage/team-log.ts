import type { Entry } from '../../shared/team/entries';
import { randomId } from '../base/digest';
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

/** Takes a team's whole log. An earlier one that this does not continue is kept beside it, for the ballots that rest on it. */
export function storeLog(db: Db, team: string, entries: Entry[]): void {
  const earlier = entriesOf(db, team);
  const isContinued = earlier.at(-1)?.body === entries[earlier.length - 1]?.body;
  if (!isContinued) db.prepare('UPDATE team_entries SET team = ? WHERE team = ?').run(randomId(), team);
  const kept = isContinued ? earlier.length : 0;
  appendEntries(db, team, kept, entries.slice(kept));
}

/** `after` is how many the log has. */
export function appendEntries(db: Db, team: string, after: number, entries: Entry[]): void {
  const insert = db.prepare('INSERT INTO team_entries VALUES (?, ?, ?)');
  for (const [at, entry] of entries.entries()) insert.run(team, after + at + 1, JSON.stringify(entry));
}
