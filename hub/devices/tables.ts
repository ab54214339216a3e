import type { Generated } from 'kysely';
import type { Migration } from '../database/migration';

export interface DeviceTables {
  /** No row is ever deleted. A device that joins again keeps its id, and so its chain. */
  devices: {
    /** The fingerprint of `key`, its audit key. */
    id: string;
    key: string;
    name: string;
    owner: string;
    /** For when the roster no longer has them. */
    owner_name: string;
    state: 'joined' | 'left' | 'removed';
    /** When it came to be in that state. */
    since: number;
    /** The id of the invitation that it last joined with. */
    invitation: string;
    /** How long the team's log was then. A process that knows less of it may not know the owner yet. */
    roster: number;
    /** Its present link, and the process that holds it. */
    link: string | null;
    holder: string | null;
    /** When its last link began or ended. Nothing is written while one lasts. */
    seen_at: number;
    silent: boolean;
    /** Its last `report`, in JSON, and two facts from it to search by. */
    report: string | null;
    policy: number | null;
    has_problem: Generated<boolean>;
  };
  device_invitations: { id: string; owner: string; expires_at: number };
  /** The processes that hold links. One row's heartbeat stands for all of its devices. */
  link_holders: { id: string; seen_at: number };
}

export const deviceMigrations: Migration[] = [
  {
    name: 'devices-1',
    statements: [
      `create table devices (
        id text primary key, key text not null, name text not null, owner text not null, owner_name text not null,
        state text not null, since bigint not null, invitation text not null, roster integer not null,
        link text, holder text, seen_at bigint not null, silent boolean not null,
        report text, policy bigint, has_problem boolean not null default false)`,
      'create index on devices (owner)',
      'create index on devices (holder)',
      `create index on devices (seen_at) where state = 'joined' and link is null and not silent`,
      'create table device_invitations (id text primary key, owner text not null, expires_at bigint not null)',
      'create index on device_invitations (owner)',
      'create table link_holders (id text primary key, seen_at bigint not null)',
    ],
  },
];
