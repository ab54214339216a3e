import { once } from 'node:events';
import { constants, totalmem } from 'node:os';
import type { Writable } from 'node:stream';
import type { Clock } from '../../shared/clock';
import { MiB } from '../../shared/limits';
import type { Pausing } from '../base/pausing';
import { Pace } from '../base/steps';
import { PosixTree } from './posix/process-tree';
import type { ProcessTree } from './process-tree';
import { WindowsTree } from './windows/process-tree';

const SystemTree = process.platform === 'win32' ? WindowsTree : PosixTree;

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

/** How long a process has between being asked to end and being killed. */
const GRACE_MS = 2000;
/** How long output is awaited after the group has gone: a process that left the group may hold the pipe. */
const DRAIN_MS = 250;

/** Bounds the memory that each process can write to. Runtimes reserve far more than they use, which does not count. */
export const MEMORY_BYTES = Math.max(8192 * MiB, totalmem() * 0.75);

/** A program and everything that it starts. */
export class ProcessGroup {
  /** Settles once nothing in the group is left. A death by signal is 128 plus its number, as in a shell. */
  readonly exitCode: Promise<number>;
  /** It stays pending if the process cannot be started. `exitCode` then rejects. */
  readonly started: Promise<void>;
  private readonly tree: ProcessTree;
  private cancelKill?: () => void;
  private exited = false;

  constructor(
    { argv, cwd, env, input, watchesMemory, killedBy }: ProcessSpec,
    private readonly clock: Clock,
    onOutput: (stream: 'stdout' | 'stderr', chunk: Buffer) => void,
    { interactive = false, limitMemory = true, pause }: Options = {},
  ) {
    const hasInput = interactive || input !== undefined;
    const memoryBytes = limitMemory && !watchesMemory ? MEMORY_BYTES : undefined;
    this.tree = new SystemTree({ argv, cwd, env, hasInput, memoryBytes });
    const { child } = this.tree;
    // A write to a process that has died is reported by its exit.
    child.stdin?.on('error', () => {});
    if (!interactive) child.stdin?.end(input);
    const pace = new Pace();
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.on('data', (chunk: Buffer) => {
        onOutput(name, chunk);
        // Node reads megabytes in one turn if they are there. What is left at the exit is little, and must not be late.
        const rest = this.exited ? undefined : pace.rest();
        if (rest) child[name]?.pause();
        void rest?.then(() => child[name]?.resume());
      });
    }
    this.started = new Promise((resolve) => child.once('spawn', resolve));
    const release = pause?.holds(this);
    this.exitCode = this.finish().finally(release);
    if (killedBy?.aborted) this.kill();
    killedBy?.addEventListener('abort', () => this.kill());
  }

  get stdin(): Writable | null {
    return this.tree.child.stdin;
  }

  /** The signal that ended the first process, if one did. */
  get endedBy(): NodeJS.Signals | null {
    return this.tree.child.signalCode;
  }

  /** Ends the group at once. */
  kill(): void {
    this.tree.kill();
  }

  suspend(): void {
    this.tree.suspend();
  }

  resume(): void {
    this.tree.resume();
  }

  /** Asks the group to end, and kills it if it does not. Asking would let a suspended group go on, so that is killed. */
  stop(): void {
    if (this.tree.isSuspended) return this.kill();
    if (this.exited || this.cancelKill) return;
    if (!this.tree.askToEnd()) return this.kill();
    this.cancelKill = this.clock.after(GRACE_MS, () => this.kill());
  }

  private async finish(): Promise<number> {
    const { child } = this.tree;
    const closed = new Promise((resolve) => child.once('close', resolve));
    await once(child, 'exit');
    this.exited = true;
    this.cancelKill?.();
    this.tree.close();
    const cancelDrain = this.clock.after(DRAIN_MS, () => child.stdio.forEach((stream) => stream?.destroy()));
    await closed;
    cancelDrain();
    const { exitCode, signalCode } = child;
    return exitCode ?? 128 + (signalCode ? constants.signals[signalCode] : 0);
  }
}
