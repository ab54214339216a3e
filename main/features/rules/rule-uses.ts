import type { RuleUse } from '../../../shared/console/workbench';
import { decide } from '../../core/policy/decide';
import { paced } from '../../core/policy/replay';
import { type FileRule, MANAGED, type Rule, ruleId } from '../../core/policy/rule';
import type { RuleSet } from '../../core/policy/rule-set';
import type { Case } from './past-cases';
import { coveringRule, isStricter } from './shadows';

/** Each file's rules in force, by its workspace. The user's are under `undefined`, and the team's under `MANAGED`. */
export type RulesByWorkspace = Map<string | undefined, readonly RuleSet<FileRule>[]>;

export function rulesAt(inForce: RulesByWorkspace, workspace?: string): RuleSet[] {
  return [...new Set([MANAGED, undefined, workspace])].flatMap((root) => inForce.get(root) ?? []);
}

interface Tally {
  hits: number;
  overridden?: { by: Rule; times: number };
}

/** For every rule in force: how often it matches, and what voids it. */
export async function ruleUses(inForce: RulesByWorkspace, cases: Case[]): Promise<RuleUse[]> {
  const tallies = await tally(cases);
  const uses: RuleUse[] = [];
  for (const [policy, sets] of inForce) {
    const own = sets.flatMap(({ rules }) => rules);
    const rivals = rulesAt(inForce, policy);
    for await (const alike of paced(groupAlike(own))) {
      for (const rule of alike) {
        const { hits = 0, overridden } = tallies.get(rule) ?? {};
        const first = alike.find(({ id }) => id === rule.id);
        const stricter = alike.find((other) => isStricter(other, rule)) ?? coveringRule(rule, rivals, policy);
        let shadow: RuleUse['shadow'] = overridden && { kind: 'seen', ...overridden };
        if (first && first !== rule) shadow = { kind: 'duplicate', by: first };
        if (stricter) shadow = { kind: 'always', by: stricter };
        uses.push({ policy, id: rule.id, line: rule.line, hits, shadow });
      }
    }
  }
  return uses;
}

/** Rules with the same action and conditions, whatever their effects. */
function groupAlike(rules: FileRule[]): Iterable<FileRule[]> {
  const groups = new Map<string, FileRule[]>();
  for (const rule of rules) {
    const key = ruleId({ ...rule, effect: 'allow', powers: undefined, reviewers: undefined });
    groups.set(key, [...(groups.get(key) ?? []), rule]);
  }
  return groups.values();
}

async function tally(cases: Case[]): Promise<Map<Rule, Tally>> {
  const tallies = new Map<Rule, Tally>();
  for await (const { parts, policy } of paced(cases)) {
    // A rule counts once for a trace, however many of its parts it matches.
    const winners = new Map<Rule, Rule | undefined>();
    for (const { matched } of decide(parts, policy).parts)
      for (const rule of matched)
        winners.set(rule, winners.get(rule) ?? matched.find((other) => isStricter(other, rule)));

    for (const [rule, winner] of winners) {
      const { hits = 0, overridden } = tallies.get(rule) ?? {};
      const by = overridden?.by ?? winner;
      const times = (overridden?.times ?? 0) + (winner ? 1 : 0);
      tallies.set(rule, { hits: hits + 1, overridden: by && { by, times } });
    }
  }
  return tallies;
}
