import type { Clock } from '../../shared/clock';
import { ReinsError, toReinsError } from '../../shared/errors';
import { formatBytes, LIMITS, SECOND } from '../../shared/limits';
import { Deadline } from '../base/deadline';
import type { Pausing } from '../base/pausing';
import { type ProcessSpec, ProcessGroup } from './process-group';

export interface Captured {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** Why Reins stopped it, if it did. The output up to then is kept. */
  stopped?: ReinsError;
}

/** Runs a program to its end, within a time and an amount of output. */
export async function capture(
  launch: ProcessSpec,
  clock: Clock,
  timeout: number | Deadline,
  signal?: AbortSignal,
  pause?: Pausing,
): Promise<Captured> {
  await pause?.over();
  signal?.throwIfAborted();
  const deadline = typeof timeout === 'number' ? new Deadline(clock, timeout) : timeout;
  const chunks = { stdout: new Array<Buffer>(), stderr: new Array<Buffer>() };
  let room = LIMITS.outputBytes;
  let stopped: ReinsError | undefined;
  const stop = (reason: ReinsError) => {
    stopped ??= reason;
    group.stop();
  };

  const group = new ProcessGroup(
    launch,
    clock,
    (stream, chunk) => {
      if (room > 0) chunks[stream].push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room >= 0) return;
      const limit = formatBytes(LIMITS.outputBytes);
      stop(
        new ReinsError(
          'OUTPUT_LIMIT',
          `The command was stopped at ${limit} of output. Filter it, or send it to a file.`,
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
    const [stdout, stderr] = [
      Buffer.concat(chunks.stdout).toString(),
      Buffer.concat(chunks.stderr).toString(),
    ];
    return { stdout, stderr, exitCode, stopped };
  } finally {
    cancelTimeout();
    releaseDeadline?.();
    signal?.removeEventListener('abort', abort);
  }
}
