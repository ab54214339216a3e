import type { TracePage } from '../../../shared/console/traces';
import type { Part } from '../../../shared/part';
import type { Trace } from '../../../shared/trace';
import type { PolicyContext } from '../../core/policy/decide';

const WINDOW_TRACES = 2000;
const PAGE_TRACES = 100;

/** A past action, ready to be judged again by today's rules. */
export interface Case {
  trace: Trace;
  parts: Part[];
  policy: PolicyContext;
}

/** Newest first. */
export async function recentTraces(
  page: (limit: number, before?: number) => Promise<TracePage>,
): Promise<Trace[]> {
  const traces: Trace[] = [];
  let before: number | undefined;
  do {
    const next = await page(PAGE_TRACES, before);
    traces.push(...next.traces.slice(0, WINDOW_TRACES - traces.length));
    before = next.next;
  } while (before !== undefined && traces.length < WINDOW_TRACES);
  return traces;
}
