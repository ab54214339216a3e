import type { Power } from './part';
import type { Requirement } from './team/reviewers';
import type { Verdict } from './trace';

/** What a rule says, wherever it is written. */
export interface RuleBody {
  effect: Verdict['effect'];
  /** An action's name, with `*` for any text. */
  action: string;
  where: Record<string, string>;
  agent?: string;
  /** The root of the one workspace in which it holds. */
  workspace?: string;
  powers?: Power[];
  /** On an `ask`: the people who must approve, in place of the device's owner. */
  reviewers?: Requirement;
  why?: string;
  /** Commands or values that it must match, and must not. They are checked when the file is read. */
  match?: string[];
  not_match?: string[];
}

/** Where a rule comes from, as a verdict cites it. */
export const citationOf = (rule: { source: string } & ({ line: number } | { grant: true })) =>
  'grant' in rule ? rule.source : `${rule.source}:${rule.line}`;
