import { type ChildProcess, spawn } from 'node:child_process';
import { KiB } from '../../../shared/limits';
import type { ProcessTree, TreeSpec } from '../process-tree';
import { SYSTEM_SHELL } from '../toolchain';
import { familyOf } from './process-family';

/**
 * Leaves a watcher in the group that kills it when descriptor 3 closes. Reins holds the other end, so the
 * group ends with Reins even after `kill -9`. The watcher's id is sent there first.
 */
const LIFELINE = `( (trap '' TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & echo $! >&3 ); exec "$@" 3<&-`;

/** A lower limit that is already in force stays. */
const memoryLimit = (bytes: number) => `ulimit -d ${Math.floor(bytes / KiB)} 2>/dev/null`;

/** A process group in a session of its own. */
export class PosixTree implements ProcessTree {
  readonly child: ChildProcess;
  private isClosed = false;
  private watcher?: number;
  /** While it is suspended, the processes that were stopped. */
  private suspended?: Set<number>;

  constructor({ argv, cwd, env, hasInput, memoryBytes }: TreeSpec) {
    const script = memoryBytes ? `${memoryLimit(memoryBytes)}; ${LIFELINE}` : LIFELINE;
    this.child = spawn(SYSTEM_SHELL, ['-c', script, 'reins', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: [hasInput ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.child.stdio[3]
      ?.on('error', () => {})
      .once('data', (id: Buffer) => {
        this.watcher = Number(id.toString());
        this.wakeWatcher();
      });
  }

  get isSuspended(): boolean {
    return this.suspended !== undefined;
  }

  askToEnd(): boolean {
    this.signal('SIGTERM');
    return true;
  }

  kill(): void {
    this.signal('SIGKILL');
    for (const id of this.suspended ?? []) send(id, 'SIGKILL');
    this.suspended = undefined;
  }

  /** Stops every process that it started, also those that have left its group. */
  suspend(): void {
    const { pid } = this.child;
    if (this.isClosed || pid === undefined) return;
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

  close(): void {
    this.kill();
    this.isClosed = true;
  }

  /** A suspended group must still end with Reins. */
  private wakeWatcher(): void {
    if (this.watcher && this.suspended) send(this.watcher, 'SIGCONT');
  }

  private signal(name: NodeJS.Signals): void {
    if (!this.isClosed && this.child.pid !== undefined) send(-this.child.pid, name);
  }
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has already gone.
  }
}
