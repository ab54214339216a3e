import { StringDecoder } from 'node:string_decoder';
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Clock } from '../../../shared/clock';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { ProcessGroup, type ProcessSpec } from '../../platform/process-group';

/** The codes with which a shell says that it could not start a program. */
const EXIT_CAUSES = new Map([
  [126, ' That means that a program may not be run. Check that it is executable.'],
  [127, ' That means that a program was not found. Check the command, or give its full path.'],
]);

/** The SDK's own transport would leave a server, and whatever it started, running when Reins is killed. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why it ended. */
  fault?: string;
  private readonly buffer = new ReadBuffer({ maxBufferSize: LIMITS.messageBytes });
  private group?: ProcessGroup;
  private closed?: Promise<void>;

  constructor(
    private readonly launch: ProcessSpec,
    private readonly clock: Clock,
    private readonly onStderr: (text: string) => void,
  ) {}

  async start(): Promise<void> {
    const stderr = new StringDecoder();
    const group = new ProcessGroup(
      this.launch,
      this.clock,
      (stream, chunk) => (stream === 'stdout' ? this.read(chunk) : this.onStderr(stderr.write(chunk))),
      { interactive: true, limitMemory: false },
    );
    await Promise.race([group.started, group.exitCode]);
    this.group = group;
    this.closed = group.exitCode.then((code) => {
      this.fault ??= group.endedBy
        ? `It was ended by ${group.endedBy}.`
        : `It exited with code ${code}.${EXIT_CAUSES.get(code) ?? ''}`;
      this.onclose?.();
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.group?.stdin?.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.group?.stop();
    this.group?.stdin?.end();
    await this.closed;
  }

  private read(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.fault = `It sent a message over the limit of ${formatBytes(LIMITS.messageBytes)}.`;
      return this.group?.kill();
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
}
