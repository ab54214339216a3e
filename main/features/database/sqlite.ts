import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { capture } from '../../platform/capture';
import { nodeCommand } from '../../platform/node-command';
import { ROOT_FOLDER } from '../../platform/paths';
import type { Query, Rows } from './query';

export async function querySqlite(
  program: string,
  file: string,
  query: Query,
  clock: Clock,
  signal?: AbortSignal,
): Promise<Rows> {
  const { command, args, env = {} } = nodeCommand(program);
  const launch = {
    argv: [command, ...args],
    cwd: ROOT_FOLDER,
    env,
    input: JSON.stringify({ ...query, file }),
  };
  const { stdout, stderr, exitCode, stopped } = await capture(launch, clock, query.timeoutMs, signal);
  if (exitCode === 0) return JSON.parse(stdout) as Rows;
  throw (
    stopped ??
    new ReinsError(
      'QUERY_FAILED',
      `SQLite: ${stderr.trim().slice(0, 2000) || 'the query ran out of memory.'}`,
    )
  );
}
