import type { Part } from '../../../shared/part';
import type { RuleBody } from '../../../shared/rule-body';
import { actionsOf, RuleSet } from './rule-set';
import { commandsByText } from './shell/command-pattern';

export interface ExampleFault {
  list: 'match' | 'not_match';
  index: number;
  message: string;
}

/** The first of a rule's examples that does not come out as its author says. */
export function faultyExample({ match = [], not_match = [], ...rule }: RuleBody): ExampleFault | undefined {
  if (match.length + not_match.length === 0) return undefined;
  const [field, ...others] = Object.keys(rule.where);
  if (field === undefined || others.length > 0) {
    const message = 'examples need a rule with exactly one field under where';
    return { list: match.length > 0 ? 'match' : 'not_match', index: 0, message };
  }

  const { effect, action, where } = rule;
  const rules = new RuleSet([{ effect, action, where, id: '', source: '', line: 0 }]);
  const matches = (example: string) => {
    const parts: Part[] =
      field === 'cmd'
        ? partsOfLine(example)
        : actionsOf(rule).map((name) => ({ action: name, kind: 'other', fields: { [field]: [example] } }));
    const hits = parts
      .filter((part) => field in part.fields)
      .map((part) => rules.matching(part, { agent: '' }, parts).length > 0);
    // A command line is allowed only if each of its programs is.
    return hits.includes(true) && (effect !== 'allow' || !hits.includes(false));
  };

  const missed = match.findIndex((example) => !matches(example));
  if (missed >= 0)
    return { list: 'match', index: missed, message: `the rule does not match ${match[missed]}` };
  const caught = not_match.findIndex(matches);
  if (caught >= 0)
    return { list: 'not_match', index: caught, message: `the rule matches ${not_match[caught]}` };
  return undefined;
}

function partsOfLine(line: string): Part[] {
  return commandsByText(line).flatMap<Part>(({ names, aliases, files }) => [
    { action: 'tool/exec/shell', kind: 'shell', fields: { cmd: names }, aliases: { cmd: aliases } },
    ...files.map<Part>(({ path, use }) => ({
      action: `tool/file/${use}`,
      kind: 'other',
      fields: { path: [path] },
    })),
  ]);
}
