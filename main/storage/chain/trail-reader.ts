import type { TraceDetail, TraceFamily, TracePage } from '../../../shared/console/traces';
import type { TraceFilter } from '../../../shared/trace-filter';
import type { Thread } from '../../base/threads';
import type { AuditWork } from '../audit-worker';
import { matchesFilter } from '../search/terms';

/** Answers questions about a trail from a worker thread, so that the gate never waits for one. */
export class TrailReader {
  constructor(
    readonly thread: Thread<AuditWork>,
    private readonly openTraces: () => TraceDetail[] = () => [],
  ) {}

  async page(limit: number, before?: number, filter: TraceFilter = {}): Promise<TracePage> {
    const open = before === undefined ? this.openTraces().map(({ trace }) => trace) : [];
    const { traces, next } = await this.thread.use((trail) => trail.page(filter, limit, before));
    const ended = new Set(traces.map(({ id }) => id));
    return {
      traces: [...open.filter((trace) => !ended.has(trace.id) && matchesFilter(trace, filter)), ...traces],
      next,
    };
  }

  async find(id: string): Promise<TraceFamily | undefined> {
    const open = this.openTraces();
    const own = open.find(({ trace }) => trace.id === id);
    const found = await this.thread.use(async (trail) =>
      own ? { ...own, ...(await trail.relativesOf(own.trace)) } : trail.find(id),
    );
    if (!found) return undefined;
    const relatives = open.map(({ trace }) => trace);
    const waiting = relatives.filter(
      (child) => child.parent_id === id && !found.children.some((ended) => ended.id === child.id),
    );
    return {
      ...found,
      parent: found.parent ?? relatives.find((other) => other.id === found.trace.parent_id),
      children: [...found.children, ...waiting],
    };
  }
}
