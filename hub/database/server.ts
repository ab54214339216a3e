import { PostgresDialect } from 'kysely';
import pg from 'pg';
import type { Defer } from '../../main/base/disposal';
import type { Log } from '../../main/base/log';
import type { Clock } from '../../shared/clock';
import { ReinsError, systemCode } from '../../shared/errors';
import { SECOND } from '../../shared/limits';
import type { Engine } from './engine';

const POOL_SIZE = 10;
const RETRY_MS = SECOND / 2;
/** A connection that only listens would never notice that its server has gone without a word. */
const PING_MS = 10 * SECOND;

/** A PostgreSQL server, which any number of hub processes share. */
export function serverEngine(url: string, { clock, log }: { clock: Clock; log: Log }, defer: Defer): Engine {
  // The URL may hold a password, so no message quotes it.
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url)) {
    throw new ReinsError(
      'INVALID_PARAMS',
      'The database must be a URL such as postgres://USER@HOST:5432/NAME. Give its password in PGPASSWORD.',
    );
  }
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config = {
    connectionString: url,
    application_name: 'reins hub',
    connectionTimeoutMillis: 10 * SECOND,
    keepAlive: true,
    keepAliveInitialDelayMillis: PING_MS,
    types,
  };
  // A broken connection also fails the query that is using it, which is where it is dealt with.
  const pool = new pg.Pool({ ...config, max: POOL_SIZE })
    .on('error', () => {})
    .on('connect', (client) => client.on('error', () => {}));
  defer(() => pool.end());
  return {
    dialect: new PostgresDialect({
      pool: {
        connect: () => pool.connect().catch(unreachable),
        end: () => pool.end(),
        options: pool.options,
      },
    }),
    listen: (...listener) => keepListening(config, clock, log, ...listener),
  };
}

function unreachable(error: unknown): never {
  const cause = (error instanceof Error && error.message) || systemCode(error);
  throw new ReinsError('STORE_UNAVAILABLE', `The hub cannot reach its database (${cause}).`);
}

async function keepListening(
  config: pg.ClientConfig,
  clock: Clock,
  log: Log,
  ...[channel, onPayload, onGap]: Parameters<Engine['listen']>
): Promise<() => unknown> {
  let client: pg.Client | undefined;
  let cancel = () => {};
  let stopped = false;

  async function connect(): Promise<void> {
    const next = new pg.Client({ ...config, query_timeout: PING_MS })
      .on('notification', ({ payload }) => onPayload(payload ?? ''))
      .on('error', () => lose(next));
    try {
      await next.connect();
      await next.query(`listen ${channel}`);
    } catch (error) {
      void next.end();
      unreachable(error);
    }
    if (stopped) return next.end();
    client = next;
    cancel = clock.after(PING_MS, () => ping(next));
  }

  function ping(current: pg.Client): void {
    current.query('select').then(
      () => client === current && (cancel = clock.after(PING_MS, () => ping(current))),
      () => lose(current),
    );
  }

  function lose(lost: pg.Client): void {
    if (client !== lost) return;
    client = undefined;
    cancel();
    void lost.end();
    log.write('warn', 'The connection to the database is lost. The hub keeps trying.');
    retry();
  }

  function retry(): void {
    if (stopped) return;
    cancel = clock.after(RETRY_MS, () => {
      connect().then(() => {
        if (stopped) return;
        log.write('info', 'The database is back.');
        onGap();
      }, retry);
    });
  }

  await connect();
  return () => {
    stopped = true;
    cancel();
    const last = client;
    client = undefined;
    return last?.end();
  };
}
