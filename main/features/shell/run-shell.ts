import { SECOND } from '../../../shared/limits';
import { Deadline } from '../../base/deadline';
import { type Executor, type Outcome, type Run, workspaceOf } from '../../core/gate/executor';
import { assertSameFolder } from '../../platform/anchored';
import { capture } from '../../platform/capture';
import { KeptStreams } from '../../platform/kept-output';
import { requireShell } from '../../platform/shells';
import type { Brake, Observer, Watch } from '../history/feature';
import type { Needs } from '../services';
import type { BackgroundCommands } from './background';
import { inspectCommand, onlyReads } from './command-parts';
import { type LaunchServices, prepareLaunch } from './launch';
import { previewCommand, RUNS } from './preview';
import { runCommand } from './run-command';

export interface ShellServices
  extends LaunchServices, Needs<'env' | 'clock' | 'scope' | 'toolchain' | 'redactor'> {
  observer: Observer;
  brake: Brake;
}

const DEFAULT_TIMEOUT_S = 120;

export const runShell =
  (services: ShellServices, commands: BackgroundCommands): Executor<'tool/exec/shell'> =>
  async ({ cmd, shell, timeout_s = DEFAULT_TIMEOUT_S, background, unconfined }, context) => {
    const { clock, sandbox, observer } = services;
    const workspace = workspaceOf(context);
    assertSameFolder(workspace);
    const canConfine = async () => (await sandbox.problem()) === undefined;
    const inspected = await inspectCommand(
      services,
      { cmd, shell, canConfine, unconfined, background },
      context,
    );
    const { manner } = inspected;

    function runToEnd(run: Run, watch?: Watch): Promise<Outcome> {
      const deadline = new Deadline(clock, timeout_s * SECOND);
      const invoke: Run['invoke'] = (intent, signal) => deadline.excluding(() => run.invoke(intent, signal));
      const output = new KeptStreams();
      run.showMeanwhile(() => output.linesSoFar());
      const request = {
        cmd,
        shell,
        inspected,
        context,
        run: { invoke, decision: run.decision, mask: run.mask },
        restore: watch?.restore,
      };
      return runCommand(services, request, (launch) =>
        capture(launch, clock, deadline, run.signal, run.pause, output),
      );
    }

    async function start(run: Run): Promise<Outcome> {
      // A question that was open when the call that starts it ended would be withdrawn with that call.
      const invoke: Run['invoke'] = (intent, signal) => run.ended().then(() => run.invoke(intent, signal));
      const watch = await observer.watch(workspace, run, {
        kind: 'background',
        named: inspected.writes,
        workTreeOnly: manner === 'confined',
      });
      const endWatch = () => watch.end({ diffs: false });
      const request = { cmd, shell, inspected, context, run: { invoke }, background };
      const launch = await prepareLaunch(services, request).catch(async (error: unknown) => {
        await endWatch();
        throw error;
      });
      const prepared = { ...launch, release: () => launch.release().finally(endWatch) };
      try {
        await run.pause.over();
        const handle = commands.start(context.session, run.mask(cmd), prepared, run.pause);
        const note = 'It runs in the background, so what it changes is unknown so far. History records it.';
        return {
          ...(await commands.firstReport(handle, run.mask)),
          effects: { files: [], complete: false, note },
        };
      } catch (error) {
        await prepared.release();
        throw error;
      }
    }

    function run(run: Run): Promise<Outcome> {
      run.step('launched', RUNS[manner]);
      if (background) return start(run);
      return onlyReads(manner)
        ? runToEnd(run)
        : observer.around(workspace, run, (watch) => runToEnd(run, watch), { named: inspected.writes });
    }

    return {
      summary: `run ${cmd}${background ? ' in the background' : ''}`,
      parts: inspected.parts,
      effect: onlyReads(manner) ? 'read' : undefined,
      exclusive: !onlyReads(manner) && !background,
      pool: background ? undefined : 'shell',
      async prepare() {
        // Nobody is asked about a command that could not start.
        requireShell(services.toolchain, workspace.root, shell ?? 'bash');
        if (background) commands.assertRoom(context.session);
        const shown = { cmd, shell, inspected, background, timeoutS: timeout_s };
        return { ...(await previewCommand(services.scope, context, shown)), run };
      },
    };
  };
