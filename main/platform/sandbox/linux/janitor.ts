import { spawn } from 'node:child_process';
import { SYSTEM_SHELL } from '../../toolchain';
import type { Reservation } from '../back-end';
import { IGNORE_NOTE, KEEPER } from '../placeholders';

/**
 * Its input closes when Reins dies. The sandbox dies at the same time, and is given a moment to do so before its
 * placeholders go. Each placeholder is three arguments: its path, its content and the list that ignores it.
 */
const SCRIPT = `read -r _; sleep 0.1; rm -rf "$0" "$1"; shift
while [ $# -gt 0 ]; do
  if [ -k "$1" ]; then
    if [ -d "$1" ]; then rm -rf "$1/${KEEPER}"; rmdir "$1"; elif [ "$(cat "$1")" = "$2" ]; then rm "$1"; fi
    chmod -t "$1"
  fi
  [ -z "$3" ] || sed -i '/^${IGNORE_NOTE}$/,+1d' "$3"
  shift 3
done`;

/** Removes a command's own folder, its session's temporary one and its placeholders if Reins is killed. Gives what dismisses it. */
export function startJanitor(
  folders: [string, string],
  placeholders: Reservation[],
  path: string,
): () => void {
  const args = placeholders.flatMap(({ path, file }) => [
    path,
    file?.content.trimEnd() ?? '',
    file?.ignoredBy?.list ?? '',
  ]);
  const janitor = spawn(SYSTEM_SHELL, ['-c', SCRIPT, ...folders, ...args], {
    cwd: '/',
    env: { PATH: path },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a janitor, the next command in the workspace removes the placeholders.
  janitor.on('error', () => {});
  return () => void janitor.kill('SIGKILL');
}
