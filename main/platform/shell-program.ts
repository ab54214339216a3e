import { type Launcher, shellWords } from './command-line';
import { SYSTEM_SHELL } from './toolchain';

/**
 * The script that stands in for a client's shell. `preamble` sets `$shell`. While the folder `awaited` is empty, nothing
 * has been allowed on the promise of a sandbox, so the script starts that shell and needs neither Node nor Reins.
 */
export function shellProgram(
  preamble: string,
  awaited: string,
  { command, args, env = {} }: Launcher,
): string {
  const folder = shellWords([awaited]);
  return [
    `#!${SYSTEM_SHELL}`,
    "# Written by `reins connect`. It hands an agent's commands to Reins, and runs everything else as it is.",
    preamble,
    `for reins_awaited in ${folder}/*; do :; done`,
    `[ "$reins_awaited" = ${folder}/'*' ] && exec "$shell" "$@"`,
    ...Object.entries(env).map(([name, value]) => `export ${name}=${shellWords([value])}`),
    `exec ${shellWords([command, ...args])} -- "$shell" "$@"`,
    '',
  ].join('\n');
}
