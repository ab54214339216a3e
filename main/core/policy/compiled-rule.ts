import type { Part } from '../../../shared/part';
import { followLinks } from '../../platform/paths';
import { expandHome } from '../../platform/user-folders';
import { compilePattern, fixedPathsOf, literalOf } from './patterns';
import { type Condition, looseName, readRule } from './reading';
import { isManaged, type Rule } from './rule';
import { mayMatch, type VagueCommand } from './shell/unknown-words';

export interface Asker {
  agent: string;
  workspace?: string;
}

export interface CompiledRule {
  /** Whatever it matches contains one of these. */
  literals: string[];
  /** The paths that it holds back, up to their first wildcard. */
  fixedPaths: string[];
  /** `intent` is all the parts of the intent that `part` belongs to. */
  matches(part: Part, asker: Asker, intent: readonly Part[]): boolean;
  /** Present for a rule on commands that stands above the device's owner, which a variable must not get round. */
  suspects?(command: VagueCommand, asker: Asker): boolean;
}

type Test = (part: Part) => boolean;

export function compileRule(rule: Rule): CompiledRule {
  const broadly = rule.effect !== 'allow';
  const { conditions, line } = readRule(rule);
  const workspace = rule.workspace && followLinks(expandHome(rule.workspace));
  const isAgent = agentTest(rule.agent, broadly);

  const testOf = ({ field, patterns }: Condition): Test => {
    const matchers = patterns.map((pattern) => compilePattern(field, pattern, broadly));
    const fits = (value: string) => matchers.some((matches) => matches(value));
    return ({ fields, aliases }) =>
      Boolean(fields[field]?.some(fits) || (broadly && aliases?.[field]?.some(fits)));
  };
  const tests = conditions.map(testOf);
  const programs = line?.programs.map(testOf) ?? [];
  const files = (line?.files ?? []).map((file): Test => {
    const test = testOf(file);
    return (part) => part.action === file.action && test(part);
  });
  const startsLine = (part: Part, intent: readonly Part[]) =>
    line !== undefined &&
    (programs[0]?.(part) ?? true) &&
    occurInOrder(programs.slice(1), intent.slice(intent.indexOf(part) + 1)) &&
    files.every((test) => intent.some(test));

  const appliesTo = (asker: Asker) =>
    (workspace === undefined || workspace === asker.workspace) && isAgent(asker.agent);
  const isTeams = broadly && (rule.reviewers !== undefined || isManaged(rule.id));
  const guesses =
    isTeams && !line ? conditions.find(({ field }) => field === 'cmd')?.patterns.map(mayMatch) : undefined;

  return {
    literals: line ? [''] : mostTelling(conditions),
    fixedPaths: conditions.flatMap(({ field, patterns }) =>
      broadly && field === 'path' ? patterns.flatMap(fixedPathsOf) : [],
    ),
    matches: (part, asker, intent) =>
      appliesTo(asker) &&
      (tests.every((test) => test(part)) || ('cmd' in part.fields && startsLine(part, intent))),
    suspects: guesses && ((command, asker) => appliesTo(asker) && guesses.some((may) => may(command))),
  };
}

function agentTest(written: string | undefined, broadly: boolean): (agent: string) => boolean {
  if (written === undefined) return () => true;
  if (!broadly) return (agent) => agent.toLowerCase() === written.toLowerCase();
  const matchers = written.split(',').map((name) => compilePattern('agent', looseName(name), true));
  return (agent) => matchers.some((matches) => matches(looseName(agent)));
}

function occurInOrder(tests: Test[], parts: readonly Part[]): boolean {
  return parts.reduce((passed, part) => passed + Number(tests[passed]?.(part) ?? 0), 0) === tests.length;
}

/** The literals of the condition that narrows the search most. */
function mostTelling(conditions: Condition[]): string[] {
  const shortest = (literals: string[]) => Math.min(...literals.map(({ length }) => length));
  return conditions
    .map(({ field, patterns }) => patterns.map((pattern) => literalOf(field, pattern)))
    .reduce((best, literals) => (shortest(literals) > shortest(best) ? literals : best), ['']);
}
