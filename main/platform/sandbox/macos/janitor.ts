import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SYSTEM_SHELL } from '../../toolchain';
import { MARK } from './machine';

/** Its input closes when the command has ended, or Reins has. A process may start another, so it looks again. */
const SCRIPT = `read -r _; rounds=20
while [ $((rounds -= 1)) -ge 0 ]; do
  ids=$("$1" axeww -o pid=,command= | awk -v mark="$2" 'index($0, " ${MARK}=" mark) { print $1 }')
  [ -n "$ids" ] || break
  kill -s KILL $ids
done
rm -rf "$3"`;

/**
 * Ends the processes that have this `mark`, and removes the command's `own` folder, also if Reins is killed. Their
 * profile knows only the ports of today's Reins, so none may live to see the next. Gives what has it do so now.
 */
export async function startJanitor(ps: string, mark: string, own: string): Promise<() => Promise<void>> {
  const janitor = spawn(SYSTEM_SHELL, ['-c', SCRIPT, 'janitor', ps, mark, own], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(janitor, 'spawn');
  const ended = once(janitor, 'exit');
  return async () => {
    janitor.stdin.destroy();
    await ended;
  };
}
