import type { NoticeSubject } from '../../shared/console/hub/notices';
import type { Migration } from '../database/migration';

export interface Webhook {
  id: string;
  name: string;
  url: string;
  subjects: NoticeSubject[];
  only_group: string | null;
  tried_at: number | null;
  problem: string | null;
}

export interface NoticeTables {
  webhooks: Webhook;
  /** Notices that have not been delivered, one row for each webhook. */
  outbox: {
    id: string;
    webhook: string;
    /** The JSON that is sent. */
    body: string;
    link: string;
    tries: number;
    due_at: number;
    expires_at: number;
  };
}

export const noticeMigrations: Migration[] = [
  {
    name: 'notices-1',
    statements: [
      `create table webhooks (
        id text primary key, name text not null unique, url text not null, subjects text[] not null,
        only_group text, tried_at bigint, problem text)`,
      `create table outbox (
        id text primary key, webhook text not null references webhooks on delete cascade, body text not null,
        link text not null, tries integer not null, due_at bigint not null, expires_at bigint not null)`,
      'create index on outbox (webhook, due_at)',
    ],
  },
];
