import { agentName } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import type { RuleBody } from '../../../shared/rule-body';
import { CLIENTS } from '../../clients/registry';
import { faultyExample } from '../../core/policy/examples';
import { flawedRules } from '../../core/policy/flaws';
import { parsePolicy, type Problem } from '../../core/policy/parse-policy';
import { looseName, readRule } from '../../core/policy/reading';
import type { FileRule } from '../../core/policy/rule';

/** Why a rule cannot match as it is written. `admitted` are the names of the agents. */
export function flawOf(rule: RuleBody, admitted: string[]): string | undefined {
  return readRule(rule).flaw ?? (rule.agent && agentFlaw(rule.agent, admitted));
}

/** What is wrong in the text of a policy file: what keeps it from loading, or else each rule that cannot match. */
export function problemsIn(text: string, admitted: string[]): Problem[] {
  const parsed = parsePolicy(text, 'policy.yaml');
  return 'problem' in parsed ? [parsed.problem] : flawsIn(parsed.rules ?? [], admitted);
}

export const flawsIn = (rules: (RuleBody & { line: number })[], admitted: string[]) =>
  flawedRules(rules, (rule) => flawOf(rule, admitted));

/** A rule from a form has no line yet, by which the file's own check would name it. */
export function refuseFaultyExamples(drafts: RuleBody[]): void {
  const wrong = drafts.map(faultyExample).find(Boolean);
  if (wrong) throw new ReinsError('INVALID_PARAMS', `Nothing was saved, because ${wrong.message}`);
}

/** A rule that is in the file already may stay, so that one old mistake does not block every edit. */
export function refuseFlawed(
  added: FileRule[],
  admitted: string[],
  { withLine }: { withLine: boolean },
): void {
  for (const rule of added) {
    const flaw = flawOf(rule, admitted);
    if (!flaw) continue;
    const subject = withLine ? `The rule on line ${rule.line}` : 'This rule';
    throw new ReinsError(
      'INVALID_PARAMS',
      `${subject} cannot match as it is written, so nothing was saved. ${flaw}`,
    );
  }
}

/** A name that is like no other may be that of an agent to come. */
function agentFlaw(written: string, admitted: string[]): string | undefined {
  const known = [...admitted, ...CLIENTS.map(({ id }) => id)];
  if (known.some((name) => name.toLowerCase() === written.toLowerCase())) return undefined;
  const meant = known.find((name) => looseName(name) === looseName(written));
  if (meant) return `No agent is called ${written}. Write ${meant} instead.`;
  const canBeAName = written.startsWith('guest:') || agentName.safeParse(written).success;
  return canBeAName
    ? undefined
    : `No agent can be called ${written}. Name one agent, or none to mean them all.`;
}
