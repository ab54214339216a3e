import type { TraceFamily, TracePage } from '../../../shared/console/traces';
import type { TraceFilter } from '../../../shared/trace-filter';
import type { Thread } from '../../base/threads';
import type { AuditWork } from '../audit-worker';

/** Answers questions about a trail from a worker thread, so that the gate never waits for one. */
export class TrailReader {
  constructor(readonly thread: Thread<AuditWork>) {}

  page(limit: number, before?: number, filter: TraceFilter = {}): Promise<TracePage> {
    return this.thread.use((trail) => trail.page(filter, limit, before));
  }

  find(id: string): Promise<TraceFamily | undefined> {
    return this.thread.use((trail) => trail.find(id));
  }
}
