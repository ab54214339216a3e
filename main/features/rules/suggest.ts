import type { RuleDraft, Suggestion } from '../../../shared/console/workbench';
import { decide } from '../../core/policy/decide';
import { paced } from '../../core/policy/replay';
import { type Rule, ruleId } from '../../core/policy/rule';
import { RuleSet } from '../../core/policy/rule-set';
import { isSweeping } from '../../core/policy/shell/naming';
import { countMasks } from '../../core/secrets/redactor';
import type { Case } from './past-cases';

const FEWEST_APPROVALS = 2;
const MOST_SUGGESTIONS = 10;

/** Allows that would have spared a person repeated approvals, and match nothing that a person denied. */
export async function suggestRules(cases: Case[]): Promise<Suggestion[]> {
  const found = new Map<string, Suggestion>();
  for await (const past of paced(cases)) {
    // A page that confirms for itself would go on asking, whatever the rules allow.
    if (past.trace.decision?.outcome !== 'approved' || past.trace.decision.channel === 'page') continue;
    for (const [id, rule] of allowsFor(past)) {
      const suggestion = found.get(id) ?? { rule, approvals: 0, example: past.trace.summary };
      suggestion.approvals++;
      found.set(id, suggestion);
    }
  }

  const rules = [ruleSetOf([...found.values()].map(({ rule }) => rule))];
  for await (const { trace, parts, policy } of paced(cases)) {
    if (trace.decision?.outcome !== 'denied') continue;
    for (const { matched } of decide(parts, { ...policy, rules }).parts)
      for (const { id } of matched) found.delete(id);
  }
  return [...found.values()]
    .filter(({ approvals }) => approvals >= FEWEST_APPROVALS)
    .sort((a, b) => b.approvals - a.approvals)
    .slice(0, MOST_SUGGESTIONS);
}

/** The allows that together let this run unasked, by id. None, if it would ask all the same. */
function allowsFor({ parts, policy }: Case): Map<string, RuleDraft> {
  // A masked pattern would match only the trace. An allow to write covers patches too.
  const drafts = decide(parts, policy).parts.flatMap<RuleDraft>(({ part: { action, suggest }, verdict }) =>
    verdict?.effect === 'ask' &&
    suggest &&
    !isSweeping(suggest.cmd) &&
    countMasks(JSON.stringify(suggest)) === 0
      ? [
          {
            effect: 'allow',
            action: action.replace('file/patch', 'file/write'),
            where: suggest,
            agent: policy.agent,
            workspace: policy.workspace,
          },
        ]
      : [],
  );
  const { verdict } = decide(parts, { ...policy, rules: [...policy.rules, ruleSetOf(drafts)] });
  return new Map(verdict.effect === 'allow' ? drafts.map((draft) => [ruleId(draft), draft]) : []);
}

function ruleSetOf(drafts: RuleDraft[]): RuleSet {
  return new RuleSet(
    drafts.map<Rule>((draft) => ({ ...draft, id: ruleId(draft), source: 'A suggestion', grant: true })),
  );
}
