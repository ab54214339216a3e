import { parentPort, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Clock } from '../../shared/clock';
import { type ErrorCode, ReinsError, toReinsError } from '../../shared/errors';
import { MINUTE } from '../../shared/limits';

interface Parent {
  progress(share: number): void;
}

export type Remote<Functions extends object> = BirpcReturn<Functions, Parent>;

/** An error loses its class and its code between threads, so it crosses as plain data. */
const serialize = (message: { e?: unknown }) => {
  if (!message.e) return message;
  const { code, message: text, cause } = toReinsError(message.e);
  return { ...message, e: { code, text, cause } };
};
const deserialize = (message: { e?: { code: ErrorCode; text: string; cause?: unknown } }) => {
  if (!message.e) return message;
  const { code, text, cause } = message.e;
  return { ...message, e: Object.assign(new ReinsError(code, text), { cause }) };
};

/** In a worker: offers `functions` to the thread that started it. Returns the way to report progress. */
export function serveParent(functions: object): (share: number) => void {
  const parent = createBirpc<Parent, object>(functions, {
    post: (message) => parentPort?.postMessage(message),
    on: (listener) => parentPort?.on('message', listener),
    serialize,
  });
  return (share) => void parent.progress.asEvent(share);
}

/** A worker that is started when it is needed, and stopped once it has had nothing to do for a while. */
export class Thread<Functions extends object> {
  onProgress?: (share: number) => void;
  private running?: { worker: Worker; rpc: Remote<Functions> };
  private busy = 0;
  private cancelIdle?: () => void;
  private closed = false;

  constructor(
    private readonly file: string,
    private readonly workerData: unknown,
    private readonly clock: Clock,
    private readonly idleMs = MINUTE,
  ) {}

  /** How many uses are under way. */
  get load(): number {
    return this.busy;
  }

  async use<T>(work: (functions: Remote<Functions>) => Promise<T>): Promise<T> {
    if (this.closed) throw new ReinsError('CANCELLED', 'It was stopped.');
    this.cancelIdle?.();
    this.busy++;
    try {
      return await work((this.running ??= this.start()).rpc);
    } finally {
      if (--this.busy === 0 && this.running)
        this.cancelIdle = this.clock.after(this.idleMs, () => void this.stop());
    }
  }

  /** Gives its memory back now, unless it is in use. */
  async rest(): Promise<void> {
    if (this.busy === 0) await this.stop();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.stop();
  }

  private async stop(): Promise<void> {
    const worker = this.running?.worker;
    this.running = undefined;
    this.cancelIdle?.();
    await worker?.terminate();
  }

  private start() {
    const worker = new Worker(this.file, {
      workerData: this.workerData,
      resourceLimits: { maxYoungGenerationSizeMb: 16 },
    });
    const rpc = createBirpc<Functions, Parent>(
      { progress: (share) => this.onProgress?.(share) },
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => worker.on('message', listener),
        deserialize,
        timeout: -1,
      },
    );
    const retire = (error: Error) => {
      rpc.$close(error);
      if (this.running?.worker === worker) this.running = undefined;
    };
    worker.on('error', retire);
    worker.on('exit', () => retire(new ReinsError('CANCELLED', 'It was stopped.')));
    // An answer that cannot be read does not say whose it is, and its caller would wait for ever.
    worker.on('messageerror', (error) => void rpc.$rejectPendingCalls(({ reject }) => reject(error)));
    return { worker, rpc };
  }
}
