import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../core/policy/decide';
import type { Rule } from '../../core/policy/rule';
import { RuleSet } from '../../core/policy/rule-set';
import { coveringRule } from './shadows';

const joined = (pieces: string[], separator: string) =>
  fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 })
    .map((chosen) => chosen.join(separator));

test.each([
  ['tool/exec/shell', 'cmd', joined(['a', 'b', '*', 'a*', '\\*'], ' '), joined(['a', 'b', 'ab', '*'], ' ')],
  [
    'tool/file/write',
    'path',
    joined(['a', 'b', '*', '**', '?', '{a,b}'], '/'),
    joined(['a', 'b', 'ab'], '/'),
  ],
] as const)(
  'a rule for %s that is said to be always shadowed never decides',
  async (action, field, patterns, values) => {
    let proofs = 0;
    const rule = (effect: Rule['effect'], pattern: string): Rule => ({
      effect,
      action,
      where: { [field]: pattern },
      id: effect,
      source: '',
      line: 1,
    });
    await fc.assert(
      fc.property(
        fc.constantFrom('allow', 'ask'),
        patterns,
        patterns,
        fc.array(values, { minLength: 20 }),
        (effect, narrow, broad, tried) => {
          const shadowed = rule(effect, narrow);
          const rules = [new RuleSet([shadowed, rule('deny', broad)])];
          if (!coveringRule(shadowed, rules)) return;
          proofs++;
          for (const value of tried) {
            const { verdict } = decide([{ action, kind: 'other', fields: { [field]: [value] } }], {
              agent: 'coder',
              mode: 'manual',
              readOnly: false,
              rules,
            });
            expect(verdict.rule).not.toBe(effect);
          }
        },
      ),
      { numRuns: 1500 },
    );
    expect(proofs).toBeGreaterThan(30);
  },
);
