import {
  type Executor,
  type Outcome,
  type RelayContext,
  type Run,
  workspaceOf,
} from '../../core/gate/executor';
import { assertSameFolder } from '../../platform/anchored';
import { shellWords } from '../../platform/command-line';
import type { Watch } from '../history/feature';
import { inspectCommand, onlyReads } from './command-parts';
import { exitedWith } from './outcome';
import { previewCommand, RUNS } from './preview';
import { relayProcess, scriptFor } from './relay-process';
import { type CommandRequest, runCommand } from './run-command';
import type { ShellServices } from './run-shell';

const ELSEWHERE = "That is an option of Reins' own tool, run_shell.";

/**
 * A command that a client has brought to Reins' shell. It is judged and run as `run_shell` would, but within the
 * client's own script, from the client's folder, and for as long as the client lets it.
 */
export const relayedShell =
  (services: ShellServices): Executor<'tool/exec/shell', RelayContext> =>
  async ({ cmd, background, unconfined }, context) => {
    const { sandbox, observer, clock } = services;
    const { cwd } = context;
    const workspace = workspaceOf(context);
    assertSameFolder(workspace);
    const canConfine = async () => (await sandbox.problem()) === undefined;
    const inspected = await inspectCommand(
      services,
      { cmd, cwd, canConfine, unconfined, background },
      context,
    );
    const reads = onlyReads(inspected.manner);

    async function runToEnd(run: Run, watch?: Watch): Promise<Outcome> {
      const relay = context.relay();
      let isAlone = !background;
      const request: CommandRequest = {
        ...{ cmd, inspected, context, run, cwd, background },
        // The client's script loads the user's aliases and functions, which would make a reader something else.
        ...(reads
          ? { script: scriptFor(shellWords(['eval', cmd]), relay) }
          : {
              script: scriptFor(relay.script, relay),
              shell: relay.program,
              shares: relay.reads.map((path) => ({ path, writable: false })),
            }),
        env: relay.env,
        // Once other work has gone on beside it, putting everything back would take that work away too.
        restore: (how) =>
          watch && isAlone ? watch.restore(how) : Promise.reject(new Error('It did not run alone.')),
      };
      const outcome = await runCommand(services, request, async (launch, prepared) => {
        let ports = background ? prepared.forwardPorts?.() : undefined;
        relay.onLeftRunning = () => {
          if (!isAlone) return;
          isAlone = false;
          ports = prepared.forwardPorts?.();
          run.step('left running');
          run.stepAside();
        };
        try {
          return await relayProcess(launch, relay, run, clock);
        } finally {
          relay.onLeftRunning = undefined;
          await ports?.close();
        }
      });
      return { ...outcome, data: { exit_code: outcome.exitCode, note: adviceIn(outcome) } };
    }

    function run(run: Run): Promise<Outcome> {
      run.step('launched', RUNS[inspected.manner]);
      if (reads) return runToEnd(run);
      const kind = background ? 'background' : 'command';
      return observer.around(workspace, run, (watch) => runToEnd(run, watch), {
        kind,
        named: inspected.writes,
        workTreeOnly: background && inspected.manner === 'confined',
      });
    }

    return {
      summary: `run ${cmd}${background ? ' in the background' : ''}`,
      parts: inspected.parts,
      effect: reads ? 'read' : undefined,
      exclusive: !reads && !background,
      pool: background ? undefined : 'shell',
      prepare: async () => ({
        ...(await previewCommand(services.scope, context, { cmd, inspected, cwd, background })),
        run,
      }),
    };
  };

/** The client tells its agent the exit code, so Reins adds only what the sandbox refused. */
function adviceIn({ data, error, exitCode }: Outcome): string | undefined {
  const advice =
    error?.code === 'COMMAND_FAILED' ? error.message.replace(exitedWith(exitCode), '') : data?.note;
  if (typeof advice !== 'string' || advice === '') return undefined;
  return advice.includes('unconfined: true') ? `${advice.trim()} ${ELSEWHERE}` : advice.trim();
}
