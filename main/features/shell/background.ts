import type { Clock } from '../../../shared/clock';
import type { BackgroundCommandView } from '../../../shared/console/shell';
import { messageOf, ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import { randomId } from '../../base/digest';
import type { Pausing } from '../../base/pausing';
import type { Executor, Outcome, Run } from '../../core/gate/executor';
import type { Masker } from '../../core/secrets/redactor';
import type { Session } from '../../core/sessions/session';
import { ProcessGroup } from '../../platform/process-group';
import type { PortForwarding } from '../../platform/sandbox/back-end';
import type { PreparedCommand } from './launch';
import { outputBlocks, wasCutOff } from './outcome';
import { RollingOutput } from './rolling-output';

const RUNNING_PER_AGENT = 8;
/** Those that have ended are kept for their last output. */
const ENDED_KEPT = 32;
/** A mistyped command, or a server whose port is taken, fails within this time. */
const EARLY_END_MS = SECOND;

/** A server or a watcher. It ends when it is stopped, or with the session that started it. */
class BackgroundCommand {
  readonly ended: Promise<void>;
  exitCode?: number;
  private stopped = false;
  private readonly group: ProcessGroup;
  private readonly output: Record<'stdout' | 'stderr', RollingOutput>;
  private readonly ports?: PortForwarding;

  constructor(
    readonly view: BackgroundCommandView,
    readonly session: Session,
    private readonly prepared: PreparedCommand,
    clock: Clock,
    pause: Pausing,
  ) {
    this.output = { stdout: new RollingOutput(clock), stderr: new RollingOutput(clock) };
    this.group = new ProcessGroup(
      prepared.launch,
      clock,
      (stream, chunk) => this.output[stream].write(chunk),
      { pause },
    );
    this.ports = prepared.forwardPorts?.();
    this.ended = this.finish();
  }

  stop(): Promise<void> {
    this.stopped ||= this.exitCode === undefined;
    this.group.stop();
    return this.ended;
  }

  async report(mask: Masker): Promise<Outcome> {
    const ports = await this.ports?.list();
    const { exitCode } = this;
    const running = exitCode === undefined;
    const state = running ? 'running' : wasCutOff(exitCode, this.stopped) ? 'cut off' : 'finished';
    const [out, err] = [this.output.stdout.take(state, mask), this.output.stderr.take(state, mask)];
    const streams = { stdout: out.text, stderr: err.text };
    const { killedBy } = this.prepared.launch;
    const breach = killedBy?.aborted && messageOf(killedBy.reason);
    const data = {
      handle: this.view.handle,
      running,
      exit_code: exitCode,
      ...streams,
      dropped_characters: out.dropped + err.dropped || undefined,
      ports,
      note:
        [breach, await this.prepared.adviceOn(`${out.text}\n${err.text}`)].filter(Boolean).join(' ') ||
        undefined,
    };
    return { data, output: outputBlocks(streams) };
  }

  private async finish(): Promise<void> {
    const stop = () => void this.stop();
    this.session.ended.addEventListener('abort', stop);
    if (this.session.ended.aborted) stop();
    // 127 is what a shell gives for a command that it could not start.
    const exitCode = await this.group.exitCode.catch(() => 127);
    this.session.ended.removeEventListener('abort', stop);
    await this.ports?.close();
    await this.prepared.release();
    this.exitCode = exitCode;
  }
}

export class BackgroundCommands {
  private readonly all = new Map<string, BackgroundCommand>();

  constructor(
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  assertRoom({ agent }: Session): void {
    const own = this.running().filter(({ session }) => session.agent.id === agent.id);
    if (own.length < RUNNING_PER_AGENT) return;
    const handles = own.map(({ view }) => view.handle).join(', ');
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `An agent may have ${RUNNING_PER_AGENT} background commands. Stop one with shell_stop: ${handles}.`,
    );
  }

  /** Gives its handle. */
  start(session: Session, command: string, prepared: PreparedCommand, pause: Pausing): string {
    this.assertRoom(session);
    const view = {
      handle: randomId(),
      agent: session.agent.name,
      session: session.name,
      command,
      confined: prepared.confined,
      startedAt: this.clock.now(),
    };
    const started = new BackgroundCommand(view, session, prepared, this.clock, pause);
    this.all.set(view.handle, started);
    void started.ended.then(() => this.retire(started));
    this.onChange();
    return view.handle;
  }

  /** Waits a moment, so that a command that dies at once is reported as the failure that it is. */
  async firstReport(handle: string, mask: Masker): Promise<Outcome> {
    const command = this.all.get(handle);
    await new Promise<void>((resolve) => {
      const cancel = this.clock.after(EARLY_END_MS, resolve);
      void command?.ended.then(cancel).then(resolve);
    });
    const exitCode = command?.exitCode;
    if (!command || !exitCode) return { data: { handle } };
    const error = new ReinsError('COMMAND_FAILED', `The command exited at once, with code ${exitCode}.`);
    return { ...(await command.report(mask)), exitCode, error };
  }

  list(): BackgroundCommandView[] {
    return this.running().map(({ view }) => view);
  }

  async stop(handle: string): Promise<void> {
    await this.all.get(handle)?.stop();
  }

  async close(): Promise<void> {
    await Promise.all(this.running().map((command) => command.stop()));
  }

  executor<A extends 'tool/exec/output' | 'tool/exec/stop'>(action: A): Executor<A> {
    const stops = action === 'tool/exec/stop';
    return ({ handle }, { session }) => {
      const command = this.all.get(handle);
      if (command?.session.agent.id !== session.agent.id) {
        throw new ReinsError('NOT_FOUND', 'This agent has no background command with that handle.');
      }
      const run = async ({ mask }: Run) => {
        if (stops) await command.stop();
        return command.report(mask);
      };
      return {
        summary: `${stops ? 'stop' : 'read the output of'} ${command.view.command}`,
        parts: [{ action, kind: 'read', fields: {} }],
        prepare: () => ({ run }),
      };
    };
  }

  private running(): BackgroundCommand[] {
    return [...this.all.values()].filter(({ exitCode }) => exitCode === undefined);
  }

  private retire(command: BackgroundCommand): void {
    // To the end of the map, so that those that ended first are forgotten first.
    this.all.delete(command.view.handle);
    this.all.set(command.view.handle, command);
    const ended = [...this.all.values()].filter(({ exitCode }) => exitCode !== undefined);
    for (const { view } of ended.slice(0, -ENDED_KEPT)) this.all.delete(view.handle);
    this.onChange();
  }
}
