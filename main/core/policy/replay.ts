import { setImmediate } from 'node:timers/promises';
import type { Replay, TraceWindow } from '../../../shared/console/workbench';
import type { Part } from '../../../shared/part';
import { describeRequirements } from '../../../shared/team/requirements';
import type { Trace, Verdict } from '../../../shared/trace';

const MOST_LISTED = 100;

/** A trace that has kept what rules judge. */
export type Judged<T extends Trace = Trace> = T & { parts: Part[] };

export const isJudged = <T extends Trace>(trace: T): trace is Judged<T> => Boolean(trace.parts?.length);

/** `traces` are newest first. */
export function windowOf(traces: Trace[]): TraceWindow {
  const unjudged = traces.filter((trace) => !isJudged(trace)).length;
  return { traces: traces.length, since: traces.at(-1)?.started_at, unjudged };
}

/** Which of these past actions two sets of rules decide differently. */
export async function replay<T extends Trace>(
  traces: T[],
  inForce: (trace: Judged<T>) => Verdict,
  draft: (trace: Judged<T>) => Verdict,
): Promise<Replay> {
  const groups = new Map<string, Replay['changes'][number]>();
  let changed = 0;
  let overruled = 0;
  for await (const trace of paced(traces.filter(isJudged))) {
    const [was, is] = [inForce(trace), draft(trace)];
    const reviewers = reviewersOf(is);
    if (was.effect === is.effect && reviewersOf(was) === reviewers) continue;
    const denied = is.effect === 'allow' && trace.decision?.outcome === 'denied';
    const { summary, agent } = trace;
    const change = { summary, agent, before: was.effect, after: is.effect, reviewers, denied };
    const key = JSON.stringify(change);
    groups.set(key, { ...change, times: (groups.get(key)?.times ?? 0) + 1 });
    changed++;
    if (denied) overruled++;
  }
  const changes = [...groups.values()].sort(
    (a, b) => Number(b.denied) - Number(a.denied) || b.times - a.times,
  );
  return { window: windowOf(traces), changed, overruled, changes: changes.slice(0, MOST_LISTED) };
}

const reviewersOf = ({ reviewers }: Verdict) =>
  reviewers &&
  describeRequirements(reviewers.toSorted((a, b) => (a.group ?? '').localeCompare(b.group ?? '')));

/** Walks a long list, and lets other work go on in between. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let walked = 0;
  for (const item of items) {
    if (++walked % 50 === 0) await setImmediate();
    yield item;
  }
}
