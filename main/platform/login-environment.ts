import { userInfo } from 'node:os';
import { basename, delimiter } from 'node:path';
import { isatty } from 'node:tty';
import type { Clock } from '../../shared/clock';
import { SECOND } from '../../shared/limits';
import { randomId } from '../base/digest';
import { capture } from './capture';
import { gitCredentials, proxySettings, scrubbed } from './environment';
import { homeFolder } from './user-folders';

const LONGEST_WAIT_S = 10;

/** An app that is opened from the Dock, a menu or at login has none of what the user's shell sets up. On Windows it has. */
export const lacksLoginEnvironment = () => process.platform !== 'win32' && ![0, 1, 2].some(isatty);

/**
 * What a terminal would have added to `env`, of the variables that Reins passes on to programs. No other is taken, since
 * it may be a secret. It rejects, with the cause and the fix, if the user's shell does not answer.
 */
export async function loginEnvironment(env: NodeJS.ProcessEnv, clock: Clock): Promise<NodeJS.ProcessEnv> {
  const shell = env.SHELL || userInfo().shell || '/bin/sh';
  // Start-up files print whatever they like, so the answer stands between two marks. Every shell can read this line.
  const mark = randomId();
  const line = `echo ${mark}; /usr/bin/env -0; echo ${mark}`;
  // Version managers are set up in the files of an interactive shell. C shells take `-l` only by itself.
  const flags = /^t?csh$/.test(basename(shell)) ? ['-i', '-c'] : ['-i', '-l', '-c'];
  const { stdout, exitCode, stopped } = await capture(
    { argv: [shell, ...flags, line], cwd: homeFolder(env), env: { ...env, REINS_READING_ENVIRONMENT: '1' } },
    clock,
    LONGEST_WAIT_S * SECOND,
  );
  const [, listing, rest] = stdout.split(`${mark}\n`);
  if (!listing || rest === undefined) {
    const cause =
      stopped?.code === 'TIMEOUT'
        ? `took over ${LONGEST_WAIT_S} s to start`
        : `ended with exit code ${exitCode}`;
    throw new Error(
      `Your shell, ${shell}, ${cause} and did not tell its PATH, so commands may not find your tools. Start Reins from a terminal, or have your start-up files skip what waits or takes over when REINS_READING_ENVIRONMENT is set.`,
    );
  }
  const entries = [...listing.matchAll(/(?:^|\0)(\w+)=([^\0]*)/g)];
  const theirs: NodeJS.ProcessEnv = Object.fromEntries(entries.map(([, name = '', value]) => [name, value]));
  const passedOn = { ...scrubbed(theirs), ...proxySettings(theirs), ...gitCredentials(theirs) };
  // Reins has already chosen its folders by the first two, and sets the others itself for each command.
  const own = ['HOME', 'TMPDIR', ...Object.keys(scrubbed({}))];
  const taken = Object.fromEntries(Object.entries(passedOn).filter(([name]) => !own.includes(name)));
  const folders = [theirs.PATH, env.PATH].flatMap((path) => (path ? path.split(delimiter) : []));
  return { ...taken, PATH: [...new Set(folders)].join(delimiter) };
}
