import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, totalmem } from 'node:os';
import type { Writable } from 'node:stream';
import type { Clock } from '../../shared/clock';
import { KiB, MiB } from '../../shared/limits';
import type { Pausing } from '../base/pausing';
import { familyOf } from './process-family';
import { SYSTEM_SHELL } from './toolchain';

export interface ProcessSpec {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Without it, there is no stdin. */
  input?: string;
  /** Its use of memory is watched, so it needs no limit on what it reserves, under which sanitizers cannot start. */
  watchesMemory?: boolean;
  /** It is killed at once when this aborts, with the `ReinsError` that says why. */
  killedBy?: AbortSignal;
}

interface Options {
  /** Leaves stdin open, for a program that is talked to while it runs. */
  interactive?: boolean;
  limitMemory?: boolean;
  /** For an agent's command, which stands still during a pause. */
  pause?: Pausing;
}

/** How long a process has between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** How long output is awaited after the group has gone: a process that left the group may hold the pipe. */
const DRAIN_MS = 250;

/**
 * Leaves a watcher in the group that kills it when descriptor 3 closes. Reins holds the other end, so the
 * group ends with Reins even after `kill -9`. The watcher's id is sent there first.
 */
const LIFELINE = `( (trap '' TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & echo $! >&3 ); exec "$@" 3<&-`;

/**
 * Bounds the memory that each process can write to. Runtimes reserve far more than they use, which this limit
 * does not count. A lower limit that is already in force stays.
 */
export const MEMORY_BYTES = Math.max(8192 * MiB, totalmem() * 0.75);
const MEMORY_LIMIT = `ulimit -d ${Math.floor(MEMORY_BYTES / KiB)} 2>/dev/null`;

/** A program and everything that it starts. */
export class ProcessGroup {
  /** Settles once nothing in the group is left. A death by signal is 128 plus its number, as in a shell. */
  readonly exitCode: Promise<number>;
  /** It stays pending if the process cannot be started. `exitCode` then rejects. */
  readonly started: Promise<void>;
  private readonly child: ChildProcess;
  private cancelKill?: () => void;
  private exited = false;
  private watcher?: number;
  /** While it is suspended, the processes that were stopped. */
  private suspended?: Set<number>;

  constructor(
    { argv, cwd, env, input, watchesMemory, killedBy }: ProcessSpec,
    private readonly clock: Clock,
    onOutput: (stream: 'stdout' | 'stderr', chunk: Buffer) => void,
    { interactive = false, limitMemory = true, pause }: Options = {},
  ) {
    const script = limitMemory && !watchesMemory ? `${MEMORY_LIMIT}; ${LIFELINE}` : LIFELINE;
    this.child = spawn(SYSTEM_SHELL, ['-c', script, 'reins', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: [interactive || input !== undefined ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    // A write to a process that has died is reported by its exit.
    this.child.stdin?.on('error', () => {});
    if (!interactive) this.child.stdin?.end(input);
    this.child.stdout?.on('data', (chunk: Buffer) => onOutput('stdout', chunk));
    this.child.stderr?.on('data', (chunk: Buffer) => onOutput('stderr', chunk));
    this.started = new Promise((resolve) => this.child.once('spawn', resolve));
    this.child.stdio[3]
      ?.on('error', () => {})
      .once('data', (id: Buffer) => {
        this.watcher = Number(id.toString());
        this.wakeWatcher();
      });
    const release = pause?.holds(this);
    this.exitCode = this.finish().finally(release);
    if (killedBy?.aborted) this.kill();
    killedBy?.addEventListener('abort', () => this.kill());
  }

  get stdin(): Writable | null {
    return this.child.stdin;
  }

  /** The signal that ended the first process, if one did. */
  get endedBy(): NodeJS.Signals | null {
    return this.child.signalCode;
  }

  /** Ends the group at once. */
  kill(): void {
    if (!this.exited) this.signal('SIGKILL');
    for (const id of this.suspended ?? []) send(id, 'SIGKILL');
    this.suspended = undefined;
  }

  /** Stops every process that it started, also those that have left its group. */
  suspend(): void {
    const { pid } = this.child;
    if (this.exited || pid === undefined) return;
    const stopped = (this.suspended ??= new Set());
    this.signal('SIGSTOP');
    // A process may start another before it is stopped, so this looks until it finds no new one.
    for (let known = -1; known < stopped.size;) {
      known = stopped.size;
      for (const id of familyOf(pid)) {
        stopped.add(id);
        send(id, 'SIGSTOP');
      }
    }
    this.wakeWatcher();
  }

  /** Children go first, so that no shell finds its job stopped. */
  resume(): void {
    for (const id of [...(this.suspended ?? [])].reverse()) send(id, 'SIGCONT');
    this.suspended = undefined;
  }

  /** Asks the group to end, and kills it if it does not. Asking would let a suspended group go on, so that is killed. */
  stop(): void {
    if (this.suspended) return this.kill();
    if (this.exited || this.cancelKill) return;
    this.signal('SIGTERM');
    this.cancelKill = this.clock.after(GRACE_MS, () => this.signal('SIGKILL'));
  }

  private async finish(): Promise<number> {
    const closed = new Promise((resolve) => this.child.once('close', resolve));
    await once(this.child, 'exit');
    this.exited = true;
    this.cancelKill?.();
    this.signal('SIGKILL');
    this.kill();
    const cancelDrain = this.clock.after(DRAIN_MS, () =>
      this.child.stdio.forEach((stream) => stream?.destroy()),
    );
    await closed;
    cancelDrain();
    const { exitCode, signalCode } = this.child;
    return exitCode ?? 128 + (signalCode ? constants.signals[signalCode] : 0);
  }

  /** A suspended group must still end with Reins. */
  private wakeWatcher(): void {
    if (this.watcher && this.suspended) send(this.watcher, 'SIGCONT');
  }

  private signal(name: NodeJS.Signals): void {
    if (this.child.pid !== undefined) send(-this.child.pid, name);
  }
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has already gone.
  }
}
