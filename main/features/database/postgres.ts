import { unescape } from 'node:querystring';
import pg from 'pg';
import Cursor from 'pg-cursor';
import type { Clock } from '../../../shared/clock';
import { messageOf, ReinsError, systemCode, toReinsError } from '../../../shared/errors';
import { formatBytes, SECOND } from '../../../shared/limits';
import { LOOPBACK_HOST } from '../../base/net/http';
import { whatCouldAct } from './acting-functions';
import { MOST_RESULT_BYTES, type Query, READ_ONLY_ADVICE, type Rows, withinLimits } from './query';

/** A read-only transaction does not stop these roles from using the server's files and programs. */
const IS_PRIVILEGED = `
  SELECT bool_or(rolsuper OR rolname ~ '^pg_(read_server_files|write_server_files|execute_server_program)$') AS privileged
  FROM pg_roles WHERE pg_has_role(oid, 'member')`;

/** Dates and the like stay as PostgreSQL writes them. Parsed, they would move to this machine's time zone. */
const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
const PARSERS = new Map<number, (text: string) => unknown>([
  [BOOL, (text) => text === 't'],
  [INT8, BigInt],
  ...[INT2, INT4, FLOAT4, FLOAT8].map((type) => [type, Number] as const),
]);
const types = { getTypeParser: (type: number) => PARSERS.get(type) ?? String };

/** A pool of connections to one PostgreSQL database. */
export class Postgres {
  private readonly pool: pg.Pool;

  constructor(
    location: string,
    password: string | undefined,
    private readonly clock: Clock,
  ) {
    const { hostname, port, username, pathname } = new URL(location);
    this.pool = new pg.Pool({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || 5432),
      user: unescape(username),
      database: unescape(pathname.slice(1)),
      // As a function, so that no password is ever taken from the environment instead.
      password: () => password ?? '',
      ssl: !LOOPBACK_HOST.test(hostname),
      application_name: 'reins',
      connectionTimeoutMillis: 10 * SECOND,
      max: 8,
    });
    // An idle connection that drops is replaced when one is next needed.
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  async isPrivileged(client: pg.Pool | pg.PoolClient = this.pool): Promise<boolean> {
    return (await client.query<{ privileged: boolean }>(IS_PRIVILEGED)).rows[0]?.privileged ?? true;
  }

  /** `unasked`: it runs with no approval, which a role that has since become privileged must not. */
  async query(query: Query, unasked: boolean, signal: AbortSignal): Promise<Rows> {
    const client = await this.pool.connect().catch((error: unknown) => Promise.reject(explain(error)));
    const { stream } = client.connection;
    let stopped: ReinsError | undefined;
    const stop = (reason: ReinsError) => {
      stopped ??= reason;
      stream.destroy();
    };
    // One huge value would otherwise be held whole before any limit saw it.
    let received = 0;
    const count = (chunk: Buffer) =>
      (received += chunk.length) > 16 * MOST_RESULT_BYTES &&
      stop(
        new ReinsError(
          'OUTPUT_LIMIT',
          `The rows are far over the limit of ${formatBytes(MOST_RESULT_BYTES)}. Select less.`,
        ),
      );
    const abort = () => stop(toReinsError(signal.reason));
    const cancel = this.clock.after(query.timeoutMs + SECOND, () => stop(timedOut()));
    stream.on('data', count);
    signal.addEventListener('abort', abort);

    let committing = false;
    try {
      signal.throwIfAborted();
      await client.query(
        `BEGIN ${query.write ? '' : 'READ ONLY'}; SET LOCAL statement_timeout = ${Math.ceil(query.timeoutMs)}`,
      );
      // After this first query, the transaction can no longer be switched to read-write.
      if ((await this.isPrivileged(client)) && unasked) {
        throw new ReinsError(
          'POLICY_DENIED',
          "This connection's role has become privileged. The user must save it again in Settings.",
        );
      }
      const acting = unasked && (await whatCouldAct(client, query.sql));
      if (acting) {
        throw new ReinsError(
          'POLICY_DENIED',
          `Even in a read-only transaction, ${acting} could act on the server. Ask again with write: true.`,
        );
      }
      const rows = await fetchRows(client, query);
      committing = query.write;
      await client.query(query.write ? 'COMMIT' : 'ROLLBACK');
      return rows;
    } catch (error) {
      if (committing && !(error instanceof pg.DatabaseError))
        throw new ReinsError(
          'OUTCOME_UNKNOWN',
          'The connection was lost during the commit. Check the data before repeating it.',
        );
      throw stopped ?? explain(error);
    } finally {
      stream.off('data', count);
      signal.removeEventListener('abort', abort);
      // Nothing that a statement set may reach the next one.
      const clean = await client
        .query('ROLLBACK')
        .then(() => client.query('DISCARD ALL'))
        .catch(() => undefined);
      cancel();
      client.release(!clean);
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}

/** A cursor uses the extended protocol, in which the server itself accepts only one statement. */
async function fetchRows(client: pg.PoolClient, { sql, params, write, maxRows }: Query): Promise<Rows> {
  const cursor = client.query(new Cursor<unknown[]>(sql, params, { rowMode: 'array', types }));
  const { rows, result } = await new Promise<{ rows: unknown[][]; result: pg.QueryResult }>(
    (resolve, reject) =>
      cursor.read(maxRows + 1, (error, rows, result) => (error ? reject(error) : resolve({ rows, result }))),
  );
  await cursor.close();
  return {
    columns: result.fields.map(({ name }) => name),
    ...withinLimits(rows, maxRows),
    rows_changed: (write ? result.rowCount : undefined) ?? undefined,
  };
}

const timedOut = () =>
  new ReinsError(
    'TIMEOUT',
    'The query ran out of time, and was rolled back. Raise timeout_s if it needs longer.',
  );

function explain(error: unknown): ReinsError {
  if (error instanceof ReinsError) return error;
  if (systemCode(error) === '57014') return timedOut();
  return new ReinsError(
    'QUERY_FAILED',
    `PostgreSQL: ${systemCode(error) === '25006' ? READ_ONLY_ADVICE : messageOf(error) || systemCode(error)}`,
  );
}
