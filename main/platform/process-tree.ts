import type { ChildProcess } from 'node:child_process';

/** A program to start, with its output on pipes. */
export interface TreeSpec {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  hasInput: boolean;
  /** How much memory each process may write to. */
  memoryBytes?: number;
}

/** A program and all that it starts, as the OS holds them together. They end when Reins does, however that ends. */
export interface ProcessTree {
  /** It exits when the program does, with its code: 127 if that was not found, and 126 if it cannot be run. */
  readonly child: ChildProcess;
  readonly isSuspended: boolean;
  /** False if there is no way to ask, so that waiting would be of no use. */
  askToEnd(): boolean;
  kill(): void;
  suspend(): void;
  resume(): void;
  /** For when `child` has exited: kills what is left. After it, the other methods do nothing. */
  close(): void;
}
