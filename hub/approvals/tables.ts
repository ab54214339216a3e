import type { Migration } from '../database/migration';

/** What a device has written is kept as JSON in text, since jsonb and plain text refuse NUL. */
export interface ApprovalTables {
  cards: {
    /** See `cardIdOf`. */
    id: string;
    device: string;
    owner: string;
    /** The groups whose reviewers have a say. An empty name stands for all who review. */
    groups: string[];
    /** These two are kept only while it waits. */
    card: string | null;
    preview: string | null;
    opened_at: number;
    /** By the hub's clock. */
    expires_at: number;
    ending: string | null;
    ended_at: number | null;
  };
  /** Each person's last ballot on a card. G10: a row proves nothing, since the device checks what it carries. */
  ballots: {
    card: string;
    person: string;
    device: string;
    outcome: 'approved' | 'denied';
    /** The whole `ballot` message. */
    message: string;
    cast_at: number;
    state: 'held' | 'counted' | 'refused';
    refusal: string | null;
  };
}

export const approvalMigrations: Migration[] = [
  {
    name: 'approvals-1',
    statements: [
      `create table cards (
        id text primary key, device text not null, owner text not null, groups text[] not null, card text, preview text,
        opened_at bigint not null, expires_at bigint not null, ending text, ended_at bigint)`,
      'create index on cards (device) where ended_at is null',
      'create index on cards (expires_at) where ended_at is null',
      'create index on cards (ended_at)',
      `create table ballots (
        card text references cards on delete cascade, person text, device text not null, outcome text not null,
        message text not null, cast_at bigint not null, state text not null, refusal text, primary key (card, person))`,
      `create index on ballots (device) where state = 'held'`,
    ],
  },
];
