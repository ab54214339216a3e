import type { Mode } from '../../../shared/modes';
import type { Part, Power } from '../../../shared/part';
import { citationOf } from '../../../shared/rule-body';
import { combined } from '../../../shared/team/requirements';
import { type Verdict, VERDICTS } from '../../../shared/trace';
import { Pace } from '../../base/steps';
import { KIND_NAMES, MODE_DEFAULTS, withinLimits } from './mode-table';
import type { ManagedTerms } from './parse-managed';
import { literalOf } from './patterns';
import { describeRule, isManaged, type Rule } from './rule';
import type { RuleSet } from './rule-set';

/** Who is asking, and under what. */
export interface PolicyContext {
  agent: string;
  /** The workspace's root. */
  workspace?: string;
  mode: Mode;
  readOnly?: boolean;
  /** What the place that it acts in lets run, whatever the mode. `where` starts the verdict's reason. */
  unasked?: { kinds: Part['kind'][]; where: string };
  rules: readonly RuleSet[];
  /** The team's policy, whose rules are among `rules`. */
  managed?: Pick<ManagedTerms, 'version' | 'forbiddenModes' | 'requireSandbox'>;
}

export interface Ruling {
  verdict: Verdict;
  /** Each part with its own verdict, every rule that matched it, and the team's rules that it may come to match. */
  parts: { part: Part; verdict?: Verdict; matched: Rule[]; suspected: Rule[] }[];
}

const MANY_RULES = 500;

const byGuard = (effect: Verdict['effect'], reason: string): Verdict => ({ effect, by: 'guard', reason });

/** Judges each part alone. The strictest verdict wins. */
export function decide(parts: readonly Part[], given: PolicyContext): Ruling {
  const policy = inAllowedMode(given);
  return rulingOn(
    parts.map((part) => judgePart(part, matching(policy, part, parts), policy, parts)),
    policy,
  );
}

/** The same, in slices if there are several parts or many rules. A wildcard can name thousands of files. */
export function decideInTurns(parts: readonly Part[], policy: PolicyContext): Ruling | Promise<Ruling> {
  const isQuick = parts.length <= 1 && policy.rules.every(({ rules }) => rules.length < MANY_RULES);
  return isQuick ? decide(parts, policy) : decideAt(new Pace(), parts, inAllowedMode(policy));
}

async function decideAt(pace: Pace, parts: readonly Part[], policy: PolicyContext): Promise<Ruling> {
  const judged: Ruling['parts'] = [];
  for (const part of parts) {
    const matched: Rule[][] = [];
    for (const rules of policy.rules) matched.push(await rules.matchingAt(pace, part, policy, parts));
    judged.push(judgePart(part, matched.flat(), policy, parts));
    await pace.rest();
  }
  return rulingOn(judged, policy);
}

const inAllowedMode = (policy: PolicyContext): PolicyContext =>
  policy.managed?.forbiddenModes.includes(policy.mode) ? { ...policy, mode: 'manual' } : policy;

function judgePart(
  part: Part,
  matched: Rule[],
  policy: PolicyContext,
  intent: readonly Part[],
): Ruling['parts'][number] {
  const suspected = policy.rules
    .flatMap((rules) => rules.suspecting(part, policy, intent))
    .filter((rule) => !matched.includes(rule));
  return { part, matched, suspected, verdict: decidePart(part, matched, suspected, policy) };
}

function rulingOn(judged: Ruling['parts'], policy: PolicyContext): Ruling {
  const { managed } = policy;
  let verdict: Verdict | undefined;
  for (const next of judged)
    if (next.verdict && (!verdict || weight(next.verdict) > weight(verdict))) verdict = next.verdict;
  // Parts that are only implied allow nothing.
  if (!verdict) verdict = byGuard('deny', 'Reins cannot tell what this would do.');

  if (verdict.effect === 'ask' && policy.mode === 'dontAsk') {
    verdict = {
      ...verdict,
      effect: 'deny',
      reason: `Mode dontAsk denies whatever would ask. ${verdict.reason}`,
    };
  }
  if (verdict.effect === 'ask') verdict = withReviewers(verdict, judged);
  return { verdict: managed ? { ...verdict, policy: managed.version } : verdict, parts: judged };
}

/** Whatever asks first, each rule that requires reviewers holds, and is cited. */
function withReviewers(verdict: Verdict, judged: Ruling['parts']): Verdict {
  const matched = judged.flatMap((each) => each.matched);
  const rules = [...matched, ...judged.flatMap((each) => each.suspected)];
  const reviewers = combined(rules.flatMap((rule) => rule.reviewers ?? []));
  if (reviewers.length === 0) return verdict;
  const cited = rules
    .filter((rule) => rule.reviewers && reviewers.includes(rule.reviewers))
    .map((rule) => (matched.includes(rule) ? byRule(rule) : bySuspicion(rule)));
  const reasons = new Set([verdict, ...cited].map(({ reason }) => reason));
  return { ...verdict, reason: [...reasons].join(' '), reviewers };
}

/** Whether a `deny` or `ask` rule matches. */
export function holdsBack(policy: PolicyContext, part: Part): boolean {
  return matching(policy, part).some(({ effect }) => effect !== 'allow');
}

export function hasPower(policy: PolicyContext, part: Part, power: Power): boolean {
  return matching(policy, part).some(({ powers }) => powers?.includes(power));
}

export function allowsByName(policy: PolicyContext, part: Part, field: string): boolean {
  return matching(policy, part).some((rule) => rule.effect === 'allow' && names(rule, field));
}

function matching(policy: PolicyContext, part: Part, intent?: readonly Part[]): Rule[] {
  return policy.rules.flatMap((rules) => rules.matching(part, policy, intent));
}

function decidePart(
  part: Part,
  matched: Rule[],
  [suspect]: Rule[],
  policy: PolicyContext,
): Verdict | undefined {
  const { mode, readOnly } = policy;
  if (!part.implied && !withinLimits(part, policy)) {
    const reason = readOnly
      ? 'This agent is read-only.'
      : `Mode plan allows only reading, read-only commands and the plan.${part.note ? ` ${part.note}` : ''} Call exit_plan_mode when it is ready.`;
    return { effect: 'deny', by: 'mode', reason };
  }

  const deny = matched.find(({ effect }) => effect === 'deny');
  if (deny) return byRule(deny);
  if (policy.managed?.requireSandbox && part.kind === 'shell' && !matched.some(exemptsFromSandbox)) {
    const reason = `The team's managed policy v${policy.managed.version} requires Reins' sandbox, and this command would run outside it.`;
    return byGuard('deny', reason);
  }
  const always = part.alwaysAsk?.find(
    ({ power }) => !power || !matched.some(({ powers }) => powers?.includes(power)),
  );
  if (always) return byGuard('ask', always.reason);
  const ask = matched.find(({ effect }) => effect === 'ask');
  if (ask) return byRule(ask);
  if (suspect) return bySuspicion(suspect);
  if (part.implied) return undefined;
  // In bypass, what cannot be read is a worry only if there is a rule that it might be hiding from.
  if (part.opaque && (mode !== 'bypassPermissions' || policy.rules.some(({ restricts }) => restricts))) {
    return byGuard('ask', part.opaque);
  }

  const { mustName } = part;
  const allow = matched.find((rule) => !mustName || names(rule, mustName.field));
  if (allow) return byRule(allow);
  if (mustName) return byGuard('ask', mustName.reason);
  if (policy.unasked?.kinds.includes(part.kind)) {
    return { effect: 'allow', by: 'mode', reason: `${policy.unasked.where}, ${KIND_NAMES[part.kind]} run.` };
  }
  return byMode(mode, part);
}

const exemptsFromSandbox = ({ id, powers }: Rule) => isManaged(id) && powers?.includes('unconfined');

/** A path may be named by its folder. A host is named only in full. */
function names({ where }: Rule, field: string): boolean {
  const pattern = where[field];
  return (
    pattern !== undefined && (field === 'host' ? !pattern.includes('*') : literalOf(field, pattern) !== '')
  );
}

function byRule(rule: Rule): Verdict {
  const { effect, id, why } = rule;
  if ('grant' in rule)
    return { effect, by: 'grant', reason: `${citationOf(rule)}: ${describeRule(rule)}.`, rule: id };
  return {
    effect,
    by: 'rule',
    reason: `Rule at ${citationOf(rule)}: ${describeRule(rule)}.${why ? ` ${why}` : ''}`,
    rule: id,
  };
}

function bySuspicion(rule: Rule): Verdict {
  const cause =
    'What this does is only known when it runs, as with a variable or a program that starts another, and it may meet a rule.';
  return byGuard('ask', `${cause} ${byRule(rule).reason}`);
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
