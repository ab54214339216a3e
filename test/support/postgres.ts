import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, globSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { skip, which } from './needs.ts';

const initdb = which('initdb') ?? globSync('/usr/lib/postgresql/*/bin/initdb').at(-1);
export const hasPostgres = (suite: string) =>
  initdb !== undefined || skip(suite, 'sudo apt-get install postgresql');

export const SUPERUSER_PASSWORD = 'superuser-test-password';

/**
 * A cluster on loopback, which is thrown away unless it is `kept` in a folder. PostgreSQL refuses to run as root, so
 * there it runs as nobody.
 */
export async function startPostgres({ kept = undefined, settings = ['fsync=off'] } = {}) {
  const folder = kept ?? mkdtempSync('/tmp/reins-pg-');
  mkdirSync(folder, { recursive: true });
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  writeFileSync(join(folder, 'password'), SUPERUSER_PASSWORD);
  const options = { ...user, cwd: folder, stdio: 'ignore' };
  if (!existsSync(join(folder, 'data')))
    execFileSync(
      initdb,
      [
        '-D',
        'data',
        '-U',
        'boss',
        '-A',
        'scram-sha-256',
        '--pwfile',
        'password',
        '--no-sync',
        '-E',
        'UTF8',
        '--no-locale',
      ],
      options,
    );

  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  let server;
  const start = async () => {
    server = spawn(
      join(dirname(initdb), 'postgres'),
      [
        '-D',
        'data',
        '-h',
        '127.0.0.1',
        '-p',
        `${port}`,
        '-k',
        folder,
        ...settings.flatMap((setting) => ['-c', setting]),
      ],
      { ...options, stdio: ['ignore', 'ignore', 'pipe'] },
    );
    await new Promise((ready) => server.stderr.on('data', (line) => /ready to accept/.test(line) && ready()));
  };
  const halt = async () => {
    server.kill(kept ? 'SIGINT' : 'SIGQUIT');
    await once(server, 'exit');
  };
  await start();

  const admin = new pg.Client({
    host: '127.0.0.1',
    port,
    user: 'boss',
    password: SUPERUSER_PASSWORD,
    database: 'postgres',
  });
  await admin.on('error', () => {}).connect();
  const stop = async () => {
    await admin.end();
    await halt();
    if (!kept) rmSync(folder, { recursive: true });
  };
  return { port, admin, stop, halt, start };
}
