import { setImmediate } from 'node:timers/promises';
import type { TracePage } from '../../../shared/console/traces';
import type { TraceWindow } from '../../../shared/console/workbench';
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

export interface History {
  window: TraceWindow;
  /** Newest first. */
  cases: Case[];
}

export async function readHistory(
  page: (limit: number, before?: number) => Promise<TracePage>,
  policyOf: (trace: Trace) => PolicyContext,
): Promise<History> {
  const traces: Trace[] = [];
  let before: number | undefined;
  do {
    const next = await page(PAGE_TRACES, before);
    traces.push(...next.traces.slice(0, WINDOW_TRACES - traces.length));
    before = next.next;
  } while (before !== undefined && traces.length < WINDOW_TRACES);

  const cases = traces.flatMap((trace) =>
    trace.parts?.length ? [{ trace, parts: trace.parts, policy: policyOf(trace) }] : [],
  );
  const window = {
    traces: traces.length,
    since: traces.at(-1)?.started_at,
    unjudged: traces.length - cases.length,
  };
  return { window, cases };
}

/** Walks a long list, and lets the gate work in between. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let walked = 0;
  for (const item of items) {
    if (++walked % 50 === 0) await setImmediate();
    yield item;
  }
}
