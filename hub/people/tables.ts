import type { Migration } from '../database/migration';

interface EntryRow {
  seq: number;
  body: string;
  /** In JSON. */
  assertion: string;
}

export interface PeopleTables {
  hub_secret: { secret: string };
  team_log: EntryRow;
  /** Rows of `team_log` that no admin signed, kept as evidence once a true entry has taken their place. */
  refused_entries: EntryRow & { set_aside_at: number };
  sign_ins: {
    /** A keyed digest of the browser's credential. */
    id: string;
    person: string;
    /** The passkey or account that signed in. The sign-in ends when the roster no longer has it. */
    means: string;
    browser: string;
    started_at: number;
    expires_at: number;
  };
  used_tickets: { id: string; expires_at: number };
}

export const peopleMigrations: Migration[] = [
  {
    name: 'people-1',
    statements: [
      'create table hub_secret (one boolean primary key default true check (one), secret text not null)',
      'create table team_log (seq integer primary key, body text not null, assertion text not null)',
      'create table refused_entries (like team_log, set_aside_at bigint not null)',
      `create table sign_ins (
        id text primary key, person text not null, means text not null, browser text not null,
        started_at bigint not null, expires_at bigint not null)`,
      'create index on sign_ins (person)',
      'create table used_tickets (id text primary key, expires_at bigint not null)',
    ],
  },
];
