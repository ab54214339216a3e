import { weightOf } from './glob';
import type { FileRule } from './rule';

/** A repository's rules are compiled before anyone has looked at them, and that workspace's agents wait meanwhile. */
const MOST_PATTERN_TEXT = 250_000;

/** The first rule that a repository's file may not hold, although the user's own could. */
export function refusedInRepository(rules: FileRule[]): { line: number; message: string } | undefined {
  let weight = 0;
  for (const { line, powers, where, match = [], not_match = [] } of rules) {
    if (powers) return { line, message: "powers: only the user's own policy can give them" };
    const { path = '', ...others } = where;
    weight += weightOf(path) + [...Object.values(others), ...match, ...not_match].join('').length;
    if (weight > MOST_PATTERN_TEXT) {
      const limit = MOST_PATTERN_TEXT.toLocaleString('en');
      return {
        line,
        message: `A repository's patterns may come to ${limit} characters, with their braces unfolded, and here they pass that. Use fewer or simpler ones.`,
      };
    }
  }
  return undefined;
}
