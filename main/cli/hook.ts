import { writeSync } from 'node:fs';
import { messageOf } from '../../shared/errors';
import { LIMITS, SECOND } from '../../shared/limits';
import { HOOK_CLIENTS, type HookAnswer, type HookClient, replyOf } from '../clients/replies';
import { connectLocally } from '../entries/local/local-client';
import { dataFolder } from '../platform/user-folders';

/** The shortest limit that any client puts on a hook unless it is configured. */
const DEFAULT_TIMEOUT_S = 60;

/** Clients take a failed hook for consent, so whatever goes wrong here ends in a valid denial and exit code 0. */
export function hook(args: string[]): void {
  const client = HOOK_CLIENTS.find((name) => name === args[0]);
  if (!client) {
    // Exit code 2 blocks the call in every client.
    console.error(`reins hook: name a client: ${HOOK_CLIENTS.join(', ')}.`);
    process.exit(2);
  }

  let event = '';
  const finish = (answer: HookAnswer) => {
    writeSync(1, replyOf(client, event, { ...answer, reason: answer.reason.slice(0, 4000) }));
    process.exit(0);
  };
  const fail = (cause: string) =>
    finish({
      answer: 'deny',
      reason: `${cause} So the call is refused. Start Reins with \`reins\`, or remove this hook with \`reins disconnect ${client}\`.`,
    });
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
    const payload: unknown = JSON.parse(Buffer.concat(chunks).toString().trimStart());
    if (payload instanceof Object && 'hook_event_name' in payload) event = String(payload.hook_event_name);
    const request = {
      payload,
      waitMs: timeoutMs - 2 * margin,
      untilDeadline: options.timeoutS !== undefined,
    };
    ask(client, options, request, finish, () => fail('Reins is not running.'));
  });
}

function ask(
  client: HookClient,
  options: ReturnType<typeof optionsIn>,
  request: object,
  answered: (answer: HookAnswer) => void,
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
      .on(
        'data',
        (text: string) => (received += text).endsWith('\n') && answered(JSON.parse(received) as HookAnswer),
      )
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
