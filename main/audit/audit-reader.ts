import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { TraceDetail, TracePage } from '../../shared/console/traces';
import type { AuditLog } from './audit-log';
import type { WorkerFunctions } from './worker';

/** Answers questions about the trail from a worker thread, so that the gate never waits for one. */
export class AuditReader {
  private thread?: { worker: Worker; rpc: BirpcReturn<WorkerFunctions> };

  constructor(
    private readonly log: AuditLog,
    private readonly dataFolder: string,
    private readonly workerFile: string,
  ) {}

  async page(limit: number, before?: number): Promise<TracePage> {
    const open = before === undefined ? this.log.openTraces().map(({ trace }) => trace) : [];
    const { traces, next } = await this.rpc().page(limit, before);
    const ended = new Set(traces.map(({ id }) => id));
    return { traces: [...open.filter(({ id }) => !ended.has(id)), ...traces], next };
  }

  async find(id: string): Promise<TraceDetail | undefined> {
    return this.log.openTraces().find(({ trace }) => trace.id === id) ?? (await this.rpc().find(id));
  }

  async close(): Promise<void> {
    await this.thread?.worker.terminate();
  }

  private rpc(): BirpcReturn<WorkerFunctions> {
    if (this.thread) return this.thread.rpc;
    const worker = new Worker(this.workerFile, { workerData: this.dataFolder });
    const rpc = createBirpc<WorkerFunctions>(
      {},
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => worker.on('message', listener),
        timeout: -1,
      },
    );
    worker.on('error', (error: Error) => rpc.$close(error));
    worker.on('exit', () => {
      rpc.$close();
      this.thread = undefined;
    });
    this.thread = { worker, rpc };
    return rpc;
  }
}
