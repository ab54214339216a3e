import type { Clock } from '../../shared/clock';
import { ReinsError, toReinsError } from '../../shared/errors';
import { formatBytes, LIMITS, MiB, SECOND } from '../../shared/limits';
import { Deadline } from '../base/deadline';
import type { Pausing } from '../base/pausing';
import { KeptStreams } from './kept-output';
import { type ProcessSpec, ProcessGroup } from './process-group';

export interface Captured {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** Why Reins stopped it, or does not have all of its output. The output up to then is kept. */
  stopped?: ReinsError;
}

/** A program that prints this much is taken to be in a loop. */
const MOST_OUTPUT = 64 * MiB;

const ADVICE = 'Filter it, or send it to a file.';

/** Runs a program to its end, within a time and an amount of output. The caller may look at `output` meanwhile. */
export async function capture(
  launch: ProcessSpec,
  clock: Clock,
  timeout: number | Deadline,
  signal?: AbortSignal,
  pause?: Pausing,
  output = new KeptStreams(),
): Promise<Captured> {
  await pause?.over();
  signal?.throwIfAborted();
  const deadline = typeof timeout === 'number' ? new Deadline(clock, timeout) : timeout;
  let stopped: ReinsError | undefined;
  const stop = (reason: ReinsError) => {
    stopped ??= reason;
    group.stop();
  };

  const group = new ProcessGroup(
    launch,
    clock,
    (stream, chunk) => {
      output[stream].write(chunk);
      if (output[stream].size > MOST_OUTPUT)
        stop(
          new ReinsError(
            'OUTPUT_LIMIT',
            `The command was stopped at ${formatBytes(MOST_OUTPUT)} of output. ${ADVICE}`,
          ),
        );
    },
    { pause },
  );
  const releaseDeadline = pause?.holds(deadline);
  const cancelTimeout = deadline.start(() =>
    stop(
      new ReinsError(
        'TIMEOUT',
        `The command was stopped after ${deadline.ms / SECOND} s. Raise timeout_s if it needs longer.`,
      ),
    ),
  );
  const abort = () => stop(toReinsError(signal?.reason));
  signal?.addEventListener('abort', abort);
  try {
    const exitCode = await group.exitCode;
    const { stdout, stderr } = output;
    if (!stdout.isWhole || !stderr.isWhole) {
      stopped ??= new ReinsError(
        'OUTPUT_LIMIT',
        `The command ran to its end, with exit code ${exitCode}, but printed more than the ${formatBytes(LIMITS.outputBytes)} that are kept. Only the whole lines at its start and its end are shown. ${ADVICE}`,
      );
    }
    return { stdout: stdout.text(), stderr: stderr.text(), exitCode, stopped };
  } finally {
    cancelTimeout();
    releaseDeadline?.();
    signal?.removeEventListener('abort', abort);
  }
}
