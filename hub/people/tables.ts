import type { Migration } from '../database/migration';

interface EntryRow {
  seq: number;
  body: string;
  /** In JSON. */
  assertion: string;
}

export interface PeopleTables {
  hub_secret: { secret: string };
  /** The first row has a `seal`, a keyed digest by which the hub knows the founding that it took itself. */
  team_log: EntryRow & { seal: string | null };
  /** Rows of `team_log` that no admin signed, kept as evidence once a true entry has taken their place. */
  refused_entries: EntryRow & { set_aside_at: number };
  sign_ins: {
    /** A keyed digest of the browser's credential. */
    id: string;
    person: string;
    /** The passkey or account that signed in. The sign-in ends when the roster no longer has it. It is empty for a link. */
    means: string;
    browser: string;
    started_at: number;
    expires_at: number;
  };
  invitations: {
    id: string;
    /** In JSON, as is the offer. */
    invitee: string;
    offer: string | null;
    /** Absent for somebody who came through the OpenID Connect provider. */
    invited_by: string | null;
    expires_at: number;
  };
  used_tickets: { id: string; expires_at: number };
}

export const peopleMigrations: Migration[] = [
  {
    name: 'people-1',
    statements: [
      'create table hub_secret (one boolean primary key default true check (one), secret text not null)',
      'create table team_log (seq integer primary key, body text not null, assertion text not null, seal text)',
      'create table refused_entries (seq integer, body text, assertion text, set_aside_at bigint not null)',
      `create table sign_ins (
        id text primary key, person text not null, means text not null, browser text not null,
        started_at bigint not null, expires_at bigint not null)`,
      'create index on sign_ins (person)',
      `create table invitations (
        id text primary key, invitee text not null, offer text, invited_by text, expires_at bigint not null)`,
      'create table used_tickets (id text primary key, expires_at bigint not null)',
    ],
  },
];
