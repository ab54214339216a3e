import type { RuleBody } from '../../../shared/rule-body';
import type { Problem } from './parse-policy';
import { readRule } from './reading';

/** Each rule that cannot match as it is written, as a problem on its line. */
export function flawedRules(
  rules: (RuleBody & { line: number })[],
  flawOf = (rule: RuleBody) => readRule(rule).flaw,
): Problem[] {
  return rules.flatMap(({ line, ...rule }) => {
    const flaw = flawOf(rule);
    return flaw ? [{ line, message: `This rule cannot match as it is written. ${flaw}` }] : [];
  });
}
