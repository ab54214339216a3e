// What a hook does, whether it is a process of its own or a call of the hook server.

import { SECOND } from '../../shared/limits';
import { connectLocally } from '../entries/local/local-client';
import { projectAround } from '../platform/checkouts';
import { dataFolder } from '../platform/user-folders';

/** The shortest limit that any client puts on a hook unless it is configured. */
const DEFAULT_TIMEOUT_S = 60;

const FLAGS = ['--json', '--serve', '--only', '--everywhere'];
const NAMES = ['--data-dir', '--workspace', '--timeout', '--event', '--project'];

export type HookOptions = ReturnType<typeof optionsIn>;

/** By hand, because loading `util.parseArgs` would be a tenth of a hook's time. */
export function optionsIn([client = '', ...args]: string[]) {
  const words = args
    .filter((word) => !FLAGS.includes(word))
    .flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word));
  const unknown = words.find((word, at) => at % 2 === 0 && !NAMES.includes(word));
  if (unknown !== undefined) throw new Error(`${unknown} is not an option`);
  const given = (name: string) => words.filter((_, at) => at % 2 === 1 && words[at - 1] === name);
  const isTimeoutKnown = words.includes('--timeout');
  const timeoutS = isTimeoutKnown ? Number(given('--timeout').at(-1)) : DEFAULT_TIMEOUT_S;
  if (!(timeoutS >= 1 && timeoutS <= 86_400)) throw new Error('--timeout takes seconds');
  return {
    client,
    dataDir: given('--data-dir').at(-1),
    workspace: given('--workspace').at(-1),
    event: given('--event').at(-1),
    projects: given('--project'),
    only: args.includes('--only'),
    timeoutMs: timeoutS * SECOND,
    isTimeoutKnown,
  };
}

/** How long before the client's own timeout a hook gives up. */
export const marginOf = ({ timeoutMs }: HookOptions) => Math.min(5 * SECOND, timeoutMs / 5);

/** What the app needs of a hook's environment: which client is running it, and with which shell. */
export function marksIn({ COPILOT_CLI, COPILOT_HOOK_DIR, CLAUDE_CODE_SHELL_PREFIX }: NodeJS.ProcessEnv) {
  return { COPILOT_CLI, COPILOT_HOOK_DIR, CLAUDE_CODE_SHELL_PREFIX };
}

/** Gives what to print, or rejects with the cause as a sentence. Aborting `signal` withdraws the request. */
export function askApp(options: HookOptions, payload: unknown, signal?: AbortSignal): Promise<string> {
  const { client, event, projects, only, timeoutMs } = options;
  const { env } = process;
  const named = payload instanceof Object && 'cwd' in payload && payload.cwd;
  const started = only ? undefined : env.CLAUDE_PROJECT_DIR;
  const place = projectAround(started ?? (typeof named === 'string' ? named : '.'), projects);
  if (only && !place) return Promise.resolve('');

  const workspace = options.workspace ?? place?.root ?? started;
  const request = {
    payload,
    event,
    env: marksIn(env),
    project: place?.project,
    waitMs: timeoutMs - 2 * marginOf(options),
    untilDeadline: options.isTimeoutKnown,
  };
  return new Promise((resolve, reject) => {
    const lost = () => reject(new Error('Reins is not running.'));
    let received = '';
    const receive = (text: string) => {
      received += text;
      if (!text.endsWith('\n')) return;
      const print = printIn(received);
      if (print === undefined) reject(new Error('The Reins that is running is another version.'));
      else resolve(print);
    };
    try {
      const greeting = { speaks: 'hook', client, workspace, token: env.REINS_TOKEN } as const;
      const socket = connectLocally(dataFolder(options.dataDir, env), greeting);
      signal?.addEventListener('abort', () => socket.destroy());
      socket.setEncoding('utf8').on('data', receive).on('error', lost).on('close', lost);
      socket.write(`${JSON.stringify(request)}\n`);
    } catch {
      lost();
    }
  });
}

function printIn(line: string): string | undefined {
  try {
    const reply: unknown = JSON.parse(line);
    return reply instanceof Object && 'print' in reply && typeof reply.print === 'string'
      ? reply.print
      : undefined;
  } catch {
    return undefined;
  }
}
