import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Outcome, Run } from '../../core/gate/executor';
import { coverEnd } from '../../core/secrets/span';
import type { Captured } from '../../platform/capture';
import { statsOf } from '../../platform/file-probes';
import type { ProcessSpec } from '../../platform/process-group';
import type { Watch } from '../history/feature';
import { type LaunchRequest, type LaunchServices, type PreparedCommand, prepareLaunch } from './launch';
import { outcomeOf, wasCutOff } from './outcome';
import { HalfDone } from './staging/stage';

export interface CommandRequest extends LaunchRequest {
  run: LaunchRequest['run'] & Pick<Run, 'mask'>;
  /** Puts the work tree back as it was before the command, and gives the paths for which it could not. */
  restore?: Watch['restore'];
}

/**
 * Runs a command to its end, in the manner that it was judged for. `drive` starts the process and waits for it. A
 * confined command takes effect whole or not at all: if its changes to git or to protected files cannot land, the rest
 * is restored.
 */
export async function runCommand(
  services: LaunchServices,
  request: CommandRequest,
  drive: (launch: ProcessSpec, prepared: PreparedCommand) => Promise<Captured>,
): Promise<Outcome> {
  const prepared = await prepareLaunch(services, request);
  const captured = await drive(prepared.launch, prepared).catch(async (error: unknown) => {
    await prepared.release();
    throw error;
  });
  const breach = prepared.launch.killedBy?.aborted
    ? toReinsError(prepared.launch.killedBy.reason)
    : undefined;
  const advice = await prepared.adviceOn(`${captured.stdout}\n${captured.stderr}`);
  const stopped = breach ?? captured.stopped;
  const { mask } = request.run;
  const shown = async (output: string) => {
    const half = wasCutOff(captured.exitCode, stopped !== undefined) && mask.halfSecretIn(output);
    return half ? coverEnd(await mask.all(output), half) : output;
  };
  const outcome = outcomeOf(
    { ...captured, stdout: await shown(captured.stdout), stderr: await shown(captured.stderr), stopped },
    advice,
  );
  try {
    await prepared.release();
    return outcome;
  } catch (cause) {
    const { code, message } = toReinsError(cause);
    const { keptIn, gitInPlace } = prepared;
    if (keptIn === undefined) throw cause;
    const paths = cause instanceof HalfDone ? cause.paths : undefined;
    // Restoring also takes back what the user saved while it ran, so it needs their word or a half-done state.
    const isNeeded = code === 'REVIEWER_DENIED' || cause instanceof HalfDone;
    const left = isNeeded ? await request.restore?.({ keptIn, paths }).catch(() => undefined) : undefined;
    const copies = statsOf(keptIn) ? ` Copies are in ${keptIn}.` : '';
    return {
      ...outcome,
      error: new ReinsError(code, `${message} ${whatStays(left, paths, gitInPlace)}${copies}`),
    };
  }
}

function whatStays(left: string[] | undefined, only: string[] | undefined, gitInPlace = false): string {
  if (!left)
    return `Its changes to ${gitInPlace ? '' : 'git and to '}protected files were dropped. Its other changes stay, and a person can undo them.`;
  const except = left.length > 0 ? `, except ${left.slice(0, 10).join(', ')}` : '';
  if (gitInPlace)
    return `The files that it changed have been put back${except}. Any commit or switch of branch stays.`;
  return only
    ? `Its changes to git were dropped, and the files that git rewrote have been put back${except}.`
    : `All that the command changed has been taken back${except}.`;
}
