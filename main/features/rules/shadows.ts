import type { Part } from '../../../shared/part';
import { VERDICTS } from '../../../shared/trace';
import { decide } from '../../core/policy/decide';
import { fixedStartOf } from '../../core/policy/glob';
import type { Rule } from '../../core/policy/rule';
import { actionsOf, type RuleSet } from '../../core/policy/rule-set';

/** No command or name holds NUL, so only another wildcard can match it. */
const ANY_TEXT = '\0';

export const isStricter = (rule: Rule, than: Rule) =>
  VERDICTS.indexOf(rule.effect) > VERDICTS.indexOf(than.effect);

/**
 * A stricter rule that provably matches whatever this one does. The proof is to judge the rule's own
 * patterns as if they were an action, with a mark in place of each wildcard.
 */
export function coveringRule(rule: Rule, rules: readonly RuleSet[], workspace?: string): Rule | undefined {
  if (rule.effect === 'deny') return undefined;
  const probes = actionsOf(rule).flatMap((action) =>
    [false, true].map<Part>((bare) => ({ action, kind: 'other', fields: probeFields(rule, bare) })),
  );
  const [first, ...rest] = decide(probes, {
    agent: rule.agent ?? ANY_TEXT,
    workspace: rule.workspace ?? workspace,
    mode: 'manual',
    rules,
  }).parts;
  return first?.matched.find(
    (other) => isStricter(other, rule) && rest.every(({ matched }) => matched.includes(other)),
  );
}

/** `bare` stands for `npm test`, which `npm test *` also matches. */
function probeFields({ effect, where }: Rule, bare: boolean): Part['fields'] {
  return Object.fromEntries(
    Object.entries(where).map(([field, pattern]) => {
      if (field === 'path') return [field, probePath(pattern, effect)];
      const text = bare ? pattern.replace(/ \*$/, '') : pattern;
      return [field, [text.replace(/\\\*|\*/g, (star) => (star === '*' ? ANY_TEXT : '*'))]];
    }),
  );
}

/** What holds back a folder holds back all beneath it, so the pattern's fixed start stands for the rest. */
function probePath(pattern: string, effect: Rule['effect']): string[] {
  const base = fixedStartOf(pattern).replace(/^\.\/|\/$/g, '');
  const atAnyDepth = effect !== 'allow' && !pattern.replace(/^(\.\/)+/, '').includes('/');
  return atAnyDepth || /^\.?$|^~|\\/.test(base) ? [] : [base];
}
