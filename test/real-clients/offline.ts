import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const CHECKOUT = resolve(import.meta.dirname, '..', '..');

export const isOffline = () => Object.keys(networkInterfaces()).join() === 'lo';

/**
 * Runs Node with these arguments in a network namespace that has only loopback, with nothing of this environment,
 * and gives its exit code. Root becomes `nobody`, because Claude Code refuses its bypass mode to root. The checkout is
 * mounted at a second place, since the folders above it may be closed to that account.
 */
export function runOffline(args: string[]): number {
  const [namespace, drop] =
    process.getuid() === 0
      ? [[], '--reuid=65534 --regid=65534 --clear-groups']
      : [['--map-current-user', '--keep-caps'], '--ambient-caps=-all --inh-caps=-all'];
  const mount = mkdtempSync(join(tmpdir(), 'reins-checkout-'));
  const command = [process.execPath, ...args].map((word) =>
    word.startsWith(`${CHECKOUT}/`) ? mount + word.slice(CHECKOUT.length) : word,
  );
  const script = `ip link set lo up && mount --rbind "$1" "$2" && cd "$2" && shift 2 && exec setpriv ${drop} "$@"`;
  const { status, error } = spawnSync(
    'unshare',
    ['--net', '--mount', ...namespace, 'sh', '-c', script, 'sh', CHECKOUT, mount, ...command],
    { stdio: 'inherit', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } },
  );
  rmdirSync(mount);
  if (error) console.error(`These checks need Linux, with unshare, ip and setpriv: ${error.message}`);
  return status ?? 1;
}
