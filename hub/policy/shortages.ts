import type { FileRule } from '../../main/core/policy/rule';
import { describeRequirements } from '../../shared/team/requirements';
import { mayApprove } from '../../shared/team/reviewers';
import type { Teammate } from '../../shared/team/roster';

interface Shortage {
  message: string;
  /** Otherwise there are just enough, and only a reviewer's own devices are short, since an owner does not count. */
  blocksEveryone: boolean;
}

/** The rules that ask for more reviewers than the roster can give, as when a group's name is mistyped. */
export function shortagesIn(rules: FileRule[], people: Teammate[]): Shortage[] {
  const signers = people.filter(({ passkeys }) => passkeys.length > 0);
  return rules.flatMap(({ line, reviewers }) => {
    if (!reviewers) return [];
    const needed = [reviewers];
    const able = signers.filter((person) => mayApprove(person, { owner: '', needed })).length;
    if (able > reviewers.count) return [];
    const blocksEveryone = able < reviewers.count;
    const outcome = blocksEveryone
      ? `${able || 'none'} with a passkey, so nothing that it matches can be approved`
      : `just ${able}, so it cannot be met for a device that ${able === 1 ? 'this reviewer' : 'one of them'} owns`;
    const message = `The rule on line ${line} needs ${describeRequirements(needed)}. The team has ${outcome}.`;
    return { message, blocksEveryone };
  });
}
