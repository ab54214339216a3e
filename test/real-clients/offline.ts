import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';

export const isOffline = () => Object.keys(networkInterfaces()).join() === 'lo';

/**
 * Runs Node with these arguments in a network namespace that has only loopback, with nothing of this environment,
 * and gives its exit code. Root becomes `nobody`, because Claude Code refuses its bypass mode to root.
 */
export function runOffline(args: string[]): number {
  const [namespace, drop] =
    process.getuid() === 0
      ? [['--net'], '--reuid=65534 --regid=65534 --clear-groups']
      : [['--net', '--map-current-user', '--keep-caps'], '--ambient-caps=-all --inh-caps=-all'];
  const script = `ip link set lo up && exec setpriv ${drop} "$@"`;
  const { status, error } = spawnSync(
    'unshare',
    [...namespace, 'sh', '-c', script, 'sh', process.execPath, ...args],
    { stdio: 'inherit', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } },
  );
  if (error) console.error(`These checks need Linux, with unshare, ip and setpriv: ${error.message}`);
  return status ?? 1;
}
