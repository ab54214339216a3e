import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { ReinsError, toReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { parseUri } from '../../../shared/intent-uri';
import { MiB, SECOND } from '../../../shared/limits';
import { type Result, untraced } from '../../../shared/trace';
import { Deadline } from '../../base/deadline';
import type { Executor, Outcome, Run } from '../../core/gate/executor';
import type { FromScript, ScriptFailure, ScriptJob, ToScript } from './messages';

const DEFAULTS = { timeoutS: 5, memoryMb: 10 };

/** Starting a script gains no power: all that it can do is send intents through the gate. */
export const runScript =
  (workerFile: string, clock: Clock): Executor<'tool/script/run'> =>
  ({ code, timeout_s = DEFAULTS.timeoutS, memory_mb = DEFAULTS.memoryMb }) => ({
    summary: 'run a script',
    parts: [{ action: 'tool/script/run', kind: 'read', fields: {} }],
    pool: 'scripts',
    prepare: () => ({
      preview: () => [{ kind: 'code', label: 'Script', text: code }],
      async run(run) {
        const job: ScriptJob = { code, memoryBytes: memory_mb * MiB };
        const worker = new Worker(workerFile, {
          workerData: job,
          env: {},
          resourceLimits: { stackSizeMb: 8, maxOldGenerationSizeMb: 256 },
        });
        const logs: string[] = [];
        const { data, error } = await converse(
          worker,
          job,
          new Deadline(clock, timeout_s * SECOND),
          logs,
          run,
        ).finally(() => worker.terminate());
        const returned = data?.value === undefined ? '' : JSON.stringify(data.value);
        const texts = { Script: code, Console: logs.join('\n'), Returned: returned };
        const output = Object.entries(texts).flatMap(([label, text]) =>
          text ? { kind: 'code' as const, label, text } : [],
        );
        return { data: { ...data, logs }, output, error };
      },
    }),
  });

function converse(
  worker: Worker,
  job: ScriptJob,
  deadline: Deadline,
  logs: string[],
  run: Run,
): Promise<Outcome> {
  return new Promise((resolve) => {
    let cancelDeadline: (() => void) | undefined;
    let resumeClock = () => {};
    const end = (outcome: Outcome) => {
      cancelDeadline?.();
      worker.removeAllListeners('message');
      resolve(outcome);
    };
    const tooLong = new ReinsError(
      'TIMEOUT',
      `The script ran for more than ${deadline.ms / SECOND} s, and was stopped.`,
      { error: { name: 'TimeoutError' } },
    );

    run.signal.addEventListener('abort', () => end({ error: toReinsError(run.signal.reason) }));
    worker.on('error', (error: Error) => end({ error: errorOf(error, job) }));
    worker.on('message', (message: FromScript) => {
      switch (message.type) {
        case 'running':
          // Its time begins when the engine is up.
          cancelDeadline ??= deadline.start(() => end({ error: tooLong }));
          return resumeClock();
        case 'waiting':
          return void deadline.excluding(() => new Promise<void>((resume) => (resumeClock = resume)));
        case 'log':
          return void logs.push(message.text);
        case 'invoke':
          return void invoke(message.uri, run).then((result) =>
            worker.postMessage({ id: message.id, result } satisfies ToScript),
          );
        case 'failed':
          return end({ error: errorOf(message.failure, job) });
        case 'done':
          return end(returning(message.value));
      }
    });
  });
}

async function invoke(uri: string, run: Run): Promise<Result> {
  try {
    const intent = parseUri(uri);
    // Scripts that waited for scripts could fill the pool and wait for ever.
    if (intent.action === 'tool/script/run')
      throw new ReinsError('UNSUPPORTED', 'A script cannot start another script.');
    run.step('invoked', intent.action);
    return await run.invoke(intent);
  } catch (cause) {
    const error = toReinsError(cause);
    run.step('refused', error.message);
    return untraced(error);
  }
}

function returning(value: unknown): Outcome {
  try {
    return { data: { value: validate(z.unknown(), value, "the script's result") } };
  } catch (error) {
    return { error: toReinsError(error) };
  }
}

function errorOf(
  { name, message, line, code, uri, policy }: ScriptFailure,
  { memoryBytes }: ScriptJob,
): ReinsError {
  const data = { error: { name, line, code, uri: uri?.slice(0, 2000), policy } };
  const where = line === undefined ? '' : ` at line ${line}`;
  if (/out of memory|string too long/i.test(message)) {
    return new ReinsError(
      'LIMIT_EXCEEDED',
      `The script ran out of memory${where}. Its limit is ${memoryBytes / MiB} MB.`,
      data,
    );
  }
  const overLimit = (code === 'LIMIT_EXCEEDED' && !uri) || /stack overflow|call stack/i.test(message);
  return new ReinsError(
    overLimit ? 'LIMIT_EXCEEDED' : 'SCRIPT_FAILED',
    `${name}${where}: ${message.slice(0, 4000)}`,
    data,
  );
}
