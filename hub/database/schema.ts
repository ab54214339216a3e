import type { Kysely } from 'kysely';
import { approvalMigrations, type ApprovalTables } from '../approvals/tables';
import { deviceMigrations, type DeviceTables } from '../devices/tables';
import { noticeMigrations, type NoticeTables } from '../notices/tables';
import { peopleMigrations, type PeopleTables } from '../people/tables';
import { trailMigrations, type TrailTables } from '../trail/tables';
import type { Migration } from './migration';

/** Each area describes its own tables. A `bigint` is read as a number, and a time is Unix milliseconds in one. */
export type Tables = PeopleTables & DeviceTables & ApprovalTables & TrailTables & NoticeTables;

/** They run in this order. Add new ones, and never edit one that has been released. */
export const MIGRATIONS: Migration[] = [
  ...peopleMigrations,
  ...deviceMigrations,
  ...approvalMigrations,
  ...trailMigrations,
  ...noticeMigrations,
];

/** The database, or a transaction in it. */
export type Db = Kysely<Tables>;
