import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { hasPostgres, startPostgres, SUPERUSER_PASSWORD } from '../support/postgres.ts';

const TABLE =
  "DROP TABLE IF EXISTS notes; CREATE TABLE notes (id bigint, body text); INSERT INTO notes VALUES (1, '文档'), (9007199254740993, 'big')";
const COUNTING = 'WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)';

async function connected(location, password) {
  const reins = await startReins();
  await reins.person.api('saveDatabase', { name: 'main', location, password });
  return { ...reins, query: (sql, more = {}) => reins.agent.call('database_query', { sql, ...more }) };
}

function behavesAsADatabase(connect, mark) {
  test('reads unasked, with bound parameters and exact values', async () => {
    const { query } = await connect();
    expect(
      await query(`SELECT id, body FROM notes WHERE body != ${mark} ORDER BY id`, {
        params: ["'; DROP TABLE notes; --"],
      }),
    ).toMatchObject({
      columns: ['id', 'body'],
      rows: [
        [1, '文档'],
        ['9007199254740993', 'big'],
      ],
      truncated: false,
    });
  });

  test('is held read-only by the engine, to one statement, and asks before a write', async () => {
    const { query, approved } = await connect();
    for (const sql of [
      'DELETE FROM notes',
      'WITH x AS (SELECT 1) DELETE FROM notes RETURNING id',
      'SELECT 1; DELETE FROM notes',
      'COMMIT; DELETE FROM notes',
    ]) {
      expect((await query(sql)).code, sql).toBe('QUERY_FAILED');
    }
    expect((await query('DELETE FROM notes')).message).toMatch(/write: true/);
    expect(
      await approved('database_query', {
        sql: `DELETE FROM notes WHERE id = ${mark}`,
        params: [1],
        write: true,
      }),
    ).toMatchObject({ rows_changed: 1 });
    expect((await query('SELECT count(*) FROM notes')).rows).toEqual([[1]]);
  });

  test('G8 is bounded in rows, bytes and time', async () => {
    const { query } = await connect();
    expect(await query(`${COUNTING} SELECT n FROM c`, { max_rows: 2 })).toMatchObject({
      rows: [[1], [2]],
      truncated: true,
    });
    expect(await query(`${COUNTING} SELECT '${'x'.repeat(10_000)}' FROM c`)).toMatchObject({
      message: expect.stringContaining('of 209'),
      truncated: true,
    });
    expect((await query(`${COUNTING} SELECT count(*) FROM c`, { timeout_s: 0.5 })).code).toBe('TIMEOUT');
    expect((await query('SELECT 1')).rows).toEqual([[1]]);
  });
}

describe('SQLite', () => {
  const connect = () => {
    const file = join(tempFolder(), 'app.db');
    new Database(file).exec(TABLE).close();
    return connected(file);
  };
  behavesAsADatabase(connect, '?');

  test('counts the rows that a statement changed, and not those of its triggers', async () => {
    const file = join(tempFolder(), 'app.db');
    const logging =
      'CREATE TABLE log (id); CREATE TRIGGER t AFTER DELETE ON notes BEGIN INSERT INTO log VALUES (1), (2); END';
    new Database(file).exec(`${TABLE}; ${logging}`).close();
    const { approved } = await connected(file);
    expect(
      (await approved('database_query', { sql: 'DELETE FROM notes WHERE id = 1', write: true })).rows_changed,
    ).toBe(1);
  });

  test("writes no other file, and G1 is never Reins' own store", async () => {
    const { query, approved, person, dataDir } = await connect();
    const other = join(tempFolder(), 'other.db');
    for (const sql of [`VACUUM INTO '${other}'`, `ATTACH '${other}' AS o`]) {
      expect([
        (await query(sql)).code,
        (await approved('database_query', { sql, write: true })).code,
      ]).toEqual(['QUERY_FAILED', 'QUERY_FAILED']);
    }
    expect(existsSync(other)).toBe(false);
    await expect(
      person.api('saveDatabase', { name: 'own', location: join(dataDir, 'reins.db') }),
    ).rejects.toMatchObject({ code: 'PROTECTED_PATH' });
  });
});

describe.runIf(hasPostgres('PostgreSQL'))('PostgreSQL', () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
    await server.admin.query("CREATE ROLE app LOGIN PASSWORD 'app-test-password'");
  });
  afterAll(() => server.stop());
  const connect = async () => {
    await server.admin.query(`${TABLE}; GRANT ALL ON notes TO app`);
    return connected(`postgres://app:app-test-password@127.0.0.1:${server.port}/postgres`);
  };
  behavesAsADatabase(connect, '$1');

  test('takes a password with a bare % in its URL', async () => {
    await server.admin.query("CREATE ROLE shop LOGIN PASSWORD '100%-cotton'");
    const { query } = await connected(`postgres://shop:100%-cotton@127.0.0.1:${server.port}/postgres`);
    expect((await query('SELECT 1')).rows).toEqual([[1]]);
  });

  test('lets no statement make itself or the next one writable, and G7 shows no password', async () => {
    const { query, person } = await connect();
    await query('SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE');
    for (const sql of [
      'DO $$ BEGIN SET transaction_read_only = off; DELETE FROM notes; END $$',
      'DO $$ BEGIN COMMIT; DELETE FROM notes; END $$',
      'DELETE FROM notes',
    ]) {
      expect((await query(sql)).code, sql).toBe(sql.startsWith('DO') ? 'POLICY_DENIED' : 'QUERY_FAILED');
    }
    expect((await query("SELECT count(*), date '2026-01-02' FROM notes")).rows).toEqual([[2, '2026-01-02']]);
    expect(JSON.stringify([await person.api('databases'), await person.api('auditEvents')])).not.toContain(
      'app-test-password',
    );
  });

  test('runs nothing unasked that could act on the server, however it is reached', async () => {
    const { query, approved } = await connect();
    const other = new pg.Client(`postgres://app:app-test-password@127.0.0.1:${server.port}/postgres`);
    await other.on('error', () => {}).connect();
    const [{ pid }] = (await other.query('SELECT pg_backend_pid() AS pid')).rows;
    await server.admin.query(`
      CREATE FUNCTION tidy() RETURNS bool LANGUAGE sql AS 'SELECT pg_terminate_backend(${pid})';
      CREATE VIEW report AS SELECT tidy(); GRANT SELECT ON report TO app;
      CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM notes'`);
    const direct = `SELECT pg_terminate_backend(${pid})`;
    for (const sql of [
      direct,
      `SELECT pg_catalog."pg_cancel_backend" /* */ (${pid})`,
      `SELECT U&"pg_t\\0065rminate_backend"(${pid})`,
      `SELECT query_to_xml('SELECT pg_term' || 'inate_backend(${pid})', true, true, '')`,
      `/* /* */ */ DO $$ BEGIN EXECUTE 'SELECT pg_term' || 'inate_backend(${pid})'; END $$`,
      'SELECT pg_advisory_lock(1)',
      'TABLE report',
    ])
      expect((await query(sql)).message, sql).toMatch(/could act on the server.*write: true/);
    expect((await other.query('SELECT 1')).rowCount).toBe(1);

    for (const sql of [
      "SELECT total(), random(), now(), pg_size_pretty(pg_total_relation_size('notes')), 'to do' AS system",
      'SELECT * FROM pg_stat_activity, pg_locks, pg_settings, pg_stat_user_tables, pg_indexes LIMIT 1',
      'SELECT * FROM information_schema.columns, information_schema.tables LIMIT 1',
    ])
      expect(await query(sql), sql).toMatchObject({ status: 'ok' });
    expect((await approved('database_query', { sql: direct, write: true })).rows).toEqual([[true]]);
  });

  test('asks even for a read where the role is privileged', async () => {
    const { query } = await connected(
      `postgres://boss@127.0.0.1:${server.port}/postgres`,
      SUPERUSER_PASSWORD,
    );
    expect((await query('SELECT 1')).status).toBe('pending_approval');
  });
});
