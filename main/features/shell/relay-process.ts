import { isAbsolute } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Clock } from '../../../shared/clock';
import { toReinsError } from '../../../shared/errors';
import type { Relay, Run } from '../../core/gate/executor';
import { MaskedStream } from '../../core/secrets/masked-stream';
import type { Captured } from '../../platform/capture';
import { KeptStreams } from '../../platform/kept-output';
import { ProcessGroup, type ProcessSpec } from '../../platform/process-group';
import { wasCutOff } from './outcome';

/**
 * Clients show both of a command's streams as one, in the order of writing, so they are joined at the source. That
 * leaves the process's own error stream free to say which folder the command ended in.
 */
export const scriptFor = (script: string, { tracksFolder }: Relay) =>
  tracksFolder ? `exec 9>&2 2>&1; ${script} 9>&- && pwd -P >&9` : `exec 2>&1\n${script}`;

/** Runs a process with no time limit, and passes its output on to the client as it comes, masked (G7). */
export async function relayProcess(
  launch: ProcessSpec,
  relay: Relay,
  run: Run,
  clock: Clock,
): Promise<Captured> {
  const { signal, pause } = run;
  await pause.over();
  signal.throwIfAborted();
  const [kept, decoder, masked] = [new KeptStreams(), new StringDecoder(), new MaskedStream(run.mask)];
  const onOutput = (stream: 'stdout' | 'stderr', chunk: Buffer) => {
    kept[stream].write(chunk);
    if (stream === 'stdout') relay.write(masked.write(decoder.write(chunk)));
  };
  const group = new ProcessGroup(launch, clock, onOutput, { pause });
  const stop = () => group.stop();
  signal.addEventListener('abort', stop);
  const exitCode = await group.exitCode.finally(() => signal.removeEventListener('abort', stop));

  const said = kept.stderr.text();
  const isFolder = relay.tracksFolder && exitCode === 0 && isAbsolute(said);
  if (isFolder) relay.endedIn = said.replace(/\n$/, '');
  const stderr = isFolder ? '' : said;
  relay.write(
    masked.write(decoder.end() + stderr) + masked.end({ cutOff: wasCutOff(exitCode, signal.aborted) }),
  );
  const stopped = signal.aborted ? toReinsError(signal.reason) : undefined;
  return { stdout: kept.stdout.text(), stderr, exitCode, stopped };
}
