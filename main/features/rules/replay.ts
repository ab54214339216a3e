import type { Replay } from '../../../shared/console/workbench';
import { decide } from '../../core/policy/decide';
import { type History, paced } from './past-cases';
import { rulesAt, type RulesByWorkspace } from './rule-uses';

const MOST_LISTED = 100;

/** What would be decided differently by the rules of `draft`. */
export async function replay({ window, cases }: History, draft: RulesByWorkspace): Promise<Replay> {
  const groups = new Map<string, Replay['changes'][number]>();
  let changed = 0;
  let overruled = 0;
  for await (const { trace, parts, policy } of paced(cases)) {
    const before = decide(parts, policy).verdict.effect;
    const after = decide(parts, { ...policy, rules: rulesAt(draft, policy.workspace) }).verdict.effect;
    if (before === after) continue;
    const denied = after === 'allow' && trace.decision?.outcome === 'denied';
    const change = { summary: trace.summary, agent: trace.agent, before, after, denied };
    const key = JSON.stringify(change);
    groups.set(key, { ...change, times: (groups.get(key)?.times ?? 0) + 1 });
    changed++;
    if (denied) overruled++;
  }
  const changes = [...groups.values()].sort(
    (a, b) => Number(b.denied) - Number(a.denied) || b.times - a.times,
  );
  return { window, changed, overruled, changes: changes.slice(0, MOST_LISTED) };
}
