import { writeSync } from 'node:fs';
import { messageOf } from '../../shared/errors';
import { LIMITS, SECOND } from '../../shared/limits';
import { connectLocally } from '../entries/local/local-client';
import { dataFolder } from '../platform/user-folders';

/** The shortest limit that any client puts on a hook unless it is configured. */
const DEFAULT_TIMEOUT_S = 60;

/** Most replies come sooner. After this, the refusal is loaded, so that a deadline or a signal finds it ready. */
const PREPARE_REFUSAL_MS = 250;

/**
 * Prints the reply that the app has worded. Clients take a failed hook for consent, so whatever goes wrong here ends in
 * a valid denial and exit code 0. Only that needs the clients' descriptors, which are slow to load.
 */
export function hook(args: string[]): void {
  const [client = ''] = args;
  let payload: unknown;
  let isRefusing = false;

  const loadRefusal = () => import('./hook-refusal').then(({ refusalFor }) => refusalFor(client));
  const fail = (cause: string) => {
    if (isRefusing) return;
    isRefusing = true;
    loadRefusal()
      .then((refusal) => finish(refusal(cause, payload)))
      .catch(block);
  };
  setTimeout(() => void loadRefusal().catch(block), PREPARE_REFUSAL_MS);
  process.on('uncaughtException', (error) => fail(`Reins' hook failed: ${messageOf(error)}.`));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => fail("Reins' hook was stopped."));

  let options: ReturnType<typeof optionsIn>;
  try {
    options = optionsIn(args.slice(1));
  } catch (error) {
    return fail(`Reins' hook is misconfigured: ${messageOf(error)}.`);
  }
  const timeoutMs = (options.timeoutS ?? DEFAULT_TIMEOUT_S) * SECOND;
  const margin = Math.min(5 * SECOND, timeoutMs / 5);
  setTimeout(() => fail('Reins did not answer in time.'), timeoutMs - margin - process.uptime() * SECOND);

  const chunks: Buffer[] = [];
  let size = 0;
  process.stdin.on('data', (chunk: Buffer) =>
    (size += chunk.length) < LIMITS.messageBytes ? chunks.push(chunk) : fail('The input is too large.'),
  );
  process.stdin.on('end', () => {
    if (isRefusing) return;
    payload = JSON.parse(Buffer.concat(chunks).toString().trimStart());
    const request = {
      payload,
      waitMs: timeoutMs - 2 * margin,
      untilDeadline: options.timeoutS !== undefined,
    };
    const answered = (text: string) => isRefusing || finish(text);
    ask(client, options, request, answered, () => fail('Reins is not running.'));
  });
}

function finish(reply: string): never {
  writeSync(1, reply);
  process.exit(0);
}

/** Where no denial can be worded, exit code 2 blocks the call in every client. */
function block(error: unknown): never {
  console.error(`reins hook: ${messageOf(error)}.`);
  process.exit(2);
}

function replyIn(line: string): string {
  const { print } = JSON.parse(line) as { print?: unknown };
  if (typeof print !== 'string') throw new Error('the Reins that is running is another version');
  return print;
}

function ask(
  client: string,
  options: ReturnType<typeof optionsIn>,
  request: object,
  answered: (reply: string) => void,
  lost: () => void,
): void {
  const { env } = process;
  const greeting = {
    speaks: 'hook',
    client,
    workspace: options.workspace ?? env.CLAUDE_PROJECT_DIR,
    token: env.REINS_TOKEN,
  } as const;
  let received = '';
  try {
    connectLocally(dataFolder(options.dataDir, env), greeting)
      .setEncoding('utf8')
      .on('data', (text: string) => (received += text).endsWith('\n') && answered(replyIn(received)))
      .on('error', lost)
      .on('close', lost)
      .write(`${JSON.stringify(request)}\n`);
  } catch {
    lost();
  }
}

/** By hand, because loading `util.parseArgs` would be a tenth of this command's time. */
function optionsIn(args: string[]) {
  const given = new Map<string, string | undefined>();
  const words = args
    .filter((word) => word !== '--json')
    .flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word));
  for (let at = 0; at < words.length; at += 2) given.set(words[at] ?? '', words[at + 1]);
  const timeoutS = given.has('--timeout') ? Number(given.get('--timeout')) : undefined;
  const unknown = [...given.keys()].find(
    (name) => !['--data-dir', '--workspace', '--timeout'].includes(name),
  );
  if (unknown !== undefined) throw new Error(`${unknown} is not an option`);
  if (timeoutS !== undefined && !(timeoutS >= 1 && timeoutS <= 86_400))
    throw new Error('--timeout takes seconds');
  return { dataDir: given.get('--data-dir'), workspace: given.get('--workspace'), timeoutS };
}
