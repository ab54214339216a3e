import type { Mode } from '../../shared/modes';
import { type Verdict, VERDICTS } from '../../shared/trace';
import { KIND_NAMES, MODE_DEFAULTS } from './mode-table';
import type { Part } from '../../shared/part';
import { describeRule, type Rule } from './rule';
import type { RuleSet } from './rule-set';

/** Who is asking, and under what. */
export interface Standing {
  agent: string;
  mode: Mode;
  rules: readonly RuleSet[];
}

export interface Ruling {
  verdict: Verdict;
  /** Each part with its own verdict and every rule that matched it. */
  parts: { part: Part; verdict?: Verdict; matched: Rule[] }[];
}

const UNKNOWN_EFFECT: Verdict = {
  effect: 'deny',
  by: 'guard',
  reason: 'Reins cannot tell what this would do.',
};

/** Judges each part alone. The strictest verdict wins. */
export function decide(parts: readonly Part[], standing: Standing): Ruling {
  const judged = parts.map((part) => {
    const matched = standing.rules.flatMap((rules) => rules.matching(part, standing.agent));
    return { part, matched, verdict: decidePart(part, matched, standing) };
  });
  let verdict: Verdict | undefined;
  for (const next of judged)
    if (next.verdict && (!verdict || weight(next.verdict) > weight(verdict))) verdict = next.verdict;
  verdict ??= UNKNOWN_EFFECT;

  if (verdict.effect === 'ask' && standing.mode === 'dontAsk') {
    verdict = {
      ...verdict,
      effect: 'deny',
      reason: `Mode dontAsk denies whatever would ask. ${verdict.reason}`,
    };
  }
  return { verdict, parts: judged };
}

function decidePart(part: Part, matched: Rule[], { mode }: Standing): Verdict | undefined {
  const rule = (effect: Rule['effect']) => matched.find((candidate) => candidate.effect === effect);

  const deny = rule('deny');
  if (deny) return byRule(deny);
  if (part.alwaysAsk) return { effect: 'ask', by: 'guard', reason: part.alwaysAsk };
  const ask = rule('ask');
  if (ask) return byRule(ask);
  if (part.implied) return undefined;
  if (part.opaque) return { effect: 'ask', by: 'guard', reason: part.opaque };
  const allow = rule('allow');
  return allow ? byRule(allow) : byMode(mode, part);
}

function byRule(rule: Rule): Verdict {
  const reason = `Rule at ${rule.source}:${rule.line}: ${describeRule(rule)}.${rule.why ? ` ${rule.why}` : ''}`;
  return { effect: rule.effect, by: 'rule', reason, rule: rule.id };
}

function byMode(mode: Mode, { kind, note }: Part): Verdict {
  const effect = MODE_DEFAULTS[mode][kind];
  const does = { allow: 'runs', ask: 'asks before', deny: 'denies' }[effect];
  const reason = `Mode ${mode} ${does} ${KIND_NAMES[kind]}.`;
  return { effect, by: 'mode', reason: note && effect !== 'allow' ? `${reason} ${note}` : reason };
}

/** Of two equally strict verdicts, the one that says more than the mode's default is reported. */
function weight({ effect, by }: Verdict): number {
  return VERDICTS.indexOf(effect) * 2 + (by === 'mode' ? 0 : 1);
}
