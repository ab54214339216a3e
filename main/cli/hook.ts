import { messageOf } from '../../shared/errors';
import { LIMITS, SECOND } from '../../shared/limits';
import { askApp, type HookOptions, marginOf, optionsIn } from './hook-request';
import { writeAll } from './write-all';

/** Most replies come sooner. After this, the refusal is loaded, so that a deadline or a signal finds it ready. */
const PREPARE_REFUSAL_MS = 250;

/**
 * Prints the reply that the app has worded. Clients take a failed hook for consent, so whatever goes wrong here ends in
 * a valid denial and exit code 0. Only that needs the clients' descriptors, which are slow to load.
 */
export function hook(args: string[]): void {
  const [client = ''] = args;
  let payload: unknown;
  let event: string | undefined = undefined;
  let isRefusing = false;

  const loadRefusal = () => import('./hook-refusal').then(({ refusalFor }) => refusalFor(client));
  const fail = (cause: string) => {
    if (isRefusing) return;
    isRefusing = true;
    loadRefusal()
      .then((refusal) => finish(refusal(cause, { payload, event, env: process.env })))
      .catch(block);
  };
  setTimeout(() => void loadRefusal().catch(block), PREPARE_REFUSAL_MS);
  process.on('uncaughtException', (error) => fail(`Reins' hook failed: ${messageOf(error)}.`));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => fail("Reins' hook was stopped."));

  let options: HookOptions;
  try {
    options = optionsIn(args);
  } catch (error) {
    return fail(`Reins' hook is misconfigured: ${messageOf(error)}.`);
  }
  event = options.event;
  const leftMs = options.timeoutMs - marginOf(options) - process.uptime() * SECOND;
  setTimeout(() => fail('Reins did not answer in time.'), leftMs);

  const chunks: Buffer[] = [];
  let size = 0;
  process.stdin.on('data', (chunk: Buffer) =>
    (size += chunk.length) < LIMITS.messageBytes ? chunks.push(chunk) : fail('The input is too large.'),
  );
  process.stdin.on('end', () => {
    if (isRefusing) return;
    payload = JSON.parse(Buffer.concat(chunks).toString().trimStart());
    askApp(options, payload).then(
      (text) => isRefusing || finish(text),
      (error: unknown) => fail(messageOf(error)),
    );
  });
}

function finish(reply: string): never {
  writeAll(1, reply);
  process.exit(0);
}

/** Where no denial can be worded, exit code 2 blocks the call in every client. */
function block(error: unknown): never {
  console.error(`reins hook: ${messageOf(error)}.`);
  process.exit(2);
}
