import { parseManaged } from '../../main/core/policy/parse-managed';
import type { Problem } from '../../main/core/policy/parse-policy';
import { flawedRules } from '../../main/core/policy/flaws';
import { ReinsError } from '../../shared/errors';

/** What keeps a draft from loading, or else each rule of it that cannot match. */
export function problemsIn(text: string): Problem[] {
  const parsed = parseManaged(text, 0);
  return 'problem' in parsed ? [parsed.problem] : flawedRules(parsed.terms.rules);
}

/** An entry cannot be taken back, and a policy that devices cannot read would stop the whole team's agents. */
export function refuseFaultyDraft(text: string): void {
  const [first] = problemsIn(text);
  if (first)
    throw new ReinsError(
      'INVALID_PARAMS',
      `The policy has a problem on line ${first.line}. ${first.message}`,
    );
}
