import { startPostgres, SUPERUSER_PASSWORD } from '../../support/postgres.ts';

/** Vitest's global set-up: one PostgreSQL for the whole suite, in which each hub gets a database. */
export default async function setup(project) {
  const { port, stop } = await startPostgres();
  project.provide('postgres', `postgres://boss:${SUPERUSER_PASSWORD}@127.0.0.1:${port}`);
  return stop;
}
