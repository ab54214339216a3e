import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { type ProcessSpec, LIFELINE } from '../../platform/process-group';

const GRACE_MS = 2000;
const DRAIN_MS = 250;

/** The SDK's own transport would leave a server, and whatever it started, running when Reins is killed. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why it ended. */
  fault?: string;
  private readonly buffer = new ReadBuffer({ maxBufferSize: LIMITS.messageBytes });
  private child?: ChildProcess;
  private closed?: Promise<void>;

  constructor(
    private readonly launch: ProcessSpec,
    private readonly clock: Clock,
    private readonly onStderr: (text: string) => void,
  ) {}

  async start(): Promise<void> {
    const { argv, cwd, env } = this.launch;
    const child = spawn('/bin/sh', ['-c', LIFELINE, 'reins', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    await once(child, 'spawn');
    this.child = child;
    // A write to a server that has died is reported by its exit.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.read(chunk));
    child.stderr.setEncoding('utf8').on('data', this.onStderr);
    this.closed = this.finish(child);
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin?.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.child?.stdin?.end();
    this.signal('SIGTERM');
    const cancelKill = this.clock.after(GRACE_MS, () => this.signal('SIGKILL'));
    await this.closed;
    cancelKill();
  }

  private read(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.fault = `It sent a message over the limit of ${formatBytes(LIMITS.messageBytes)}.`;
      return this.signal('SIGKILL');
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers print a banner on stdout.
      }
    }
  }

  private async finish(child: ChildProcess): Promise<void> {
    const closed = new Promise((resolve) => child.once('close', resolve));
    await once(child, 'exit');
    this.signal('SIGKILL');
    this.child = undefined;
    this.fault ??= child.signalCode
      ? `It was ended by ${child.signalCode}.`
      : `It exited with code ${child.exitCode}.`;
    const cancelDrain = this.clock.after(DRAIN_MS, () => child.stdio.forEach((stream) => stream?.destroy()));
    await closed;
    cancelDrain();
    this.onclose?.();
  }

  private signal(name: NodeJS.Signals): void {
    try {
      if (this.child?.pid !== undefined) process.kill(-this.child.pid, name);
    } catch {
      // The group has already gone.
    }
  }
}
