import { type ChildProcess, spawn } from 'node:child_process';
import { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { nodeCommand } from '../node-command';
import type { ProcessTree, TreeSpec } from '../process-tree';
import { Job } from './job';
import { startOf } from './programs';

/**
 * Node cannot start a process inside a job, and one that is put there afterwards may already have started others. So
 * this goes first, and starts the program only when it is told which on descriptor 3. By then it is in the job.
 */
const STARTER = `
const { file, args, options } = JSON.parse(require('fs').readFileSync(3, 'utf8'));
const fail = (code, why) => {
  require('fs').writeSync(2, why + '\\n');
  process.exit(code);
};
if (!file) fail(127, args[0] + ': not found');
try {
  require('child_process')
    .spawn(file, args, { ...options, stdio: 'inherit', windowsHide: true })
    .on('error', (error) => fail(126, error.message))
    .on('exit', (code) => process.exit(code));
} catch (error) {
  fail(126, file + ': ' + error.message);
}`;

/** The members of a job object. */
export class WindowsTree implements ProcessTree {
  readonly child: ChildProcess;
  private job?: Job;

  constructor({ argv, cwd, env, hasInput, memoryBytes }: TreeSpec) {
    const start = startOf(argv, cwd, env) ?? { args: argv };
    const node = nodeCommand(fileURLToPath(import.meta.url));
    this.child = spawn(node.command, ['-e', STARTER], {
      cwd,
      env: node.env ?? {},
      windowsHide: true,
      stdio: [hasInput ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    const { pid, stdio } = this.child;
    if (pid === undefined) return;
    try {
      this.job = new Job(pid, memoryBytes);
    } catch (error) {
      this.child.kill();
      throw error;
    }
    if (stdio[3] instanceof Writable) stdio[3].on('error', () => {}).end(JSON.stringify(start));
  }

  get isSuspended(): boolean {
    return this.job?.isSuspended ?? false;
  }

  /** Windows has no signal to ask with. A program that was being talked to takes the end of its input for one. */
  askToEnd(): boolean {
    const { stdin } = this.child;
    if (!stdin?.writable) return false;
    stdin.end();
    return true;
  }

  kill(): void {
    this.job?.kill();
  }

  suspend(): void {
    this.job?.suspend();
  }

  resume(): void {
    this.job?.resume();
  }

  close(): void {
    this.job?.close();
    this.job = undefined;
  }
}
