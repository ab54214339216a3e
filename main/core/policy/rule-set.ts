import { ACTION_NAMES } from '../../../shared/actions';
import type { Part } from '../../../shared/part';
import { followLinks } from '../../platform/paths';
import { expandHome } from '../../platform/user-folders';
import { compilePattern, fold, literalOf, type Matcher } from './patterns';
import type { Rule } from './rule';

interface Asker {
  agent: string;
  workspace?: string;
}

interface Compiled {
  rule: Rule;
  order: number;
  workspace?: string;
  conditions: [field: string, matches: Matcher][];
}

/** A tree of the literal text in patterns, by UTF-16 unit. A rule hangs where its text ends. */
interface Trie {
  rules: Compiled[];
  next: Map<number, Trie>;
}

/**
 * One effect can be had through several actions, so a rule on one holds for the others. A patch is a write, and
 * whether its text matches tells what a file holds.
 */
const ALSO_ALLOWS: Record<string, string[]> = { 'tool/file/write': ['tool/file/patch'] };
const ALSO_RESTRICTS: Record<string, string[]> = {
  'tool/file/read': ['tool/file/search', 'tool/file/patch', 'tool/file/move'],
  'tool/file/write': ['tool/file/patch', 'tool/file/move', 'tool/file/delete'],
  'tool/file/patch': ['tool/file/write'],
  'tool/file/delete': ['tool/file/move'],
};

/** The actions that a rule speaks of. */
export function actionsOf({ effect, action }: Pick<Rule, 'effect' | 'action'>): string[] {
  const also = effect === 'allow' ? ALSO_ALLOWS : ALSO_RESTRICTS;
  return [
    ...new Set(
      ACTION_NAMES.filter(compilePattern('action', action, false)).flatMap((name) => [
        name,
        ...(also[name] ?? []),
      ]),
    ),
  ];
}

/** Finds the rules that match a part, in a time that barely depends on how many rules there are. */
export class RuleSet<R extends Rule = Rule> {
  /** It has a `deny` or an `ask`. */
  readonly restricts: boolean;
  private readonly byAction = new Map<string, Trie>();

  constructor(readonly rules: readonly R[]) {
    this.restricts = rules.some(({ effect }) => effect !== 'allow');
    for (const [order, rule] of rules.entries()) {
      const where = Object.entries(rule.where);
      const conditions = where.map<Compiled['conditions'][number]>(([field, pattern]) => [
        field,
        compilePattern(field, pattern, rule.effect !== 'allow'),
      ]);
      const literal = where
        .map(([field, pattern]) => literalOf(field, pattern))
        .sort((a, b) => b.length - a.length)[0];
      const workspace = rule.workspace && followLinks(expandHome(rule.workspace));
      const compiled = { rule, order, workspace, conditions };
      for (const action of actionsOf(rule)) this.nodeFor(action, literal ?? '').rules.push(compiled);
    }
  }

  /** In the order in which they were written. */
  matching(part: Part, asker: Asker): Rule[] {
    const root = this.byAction.get(part.action);
    if (!root) return [];
    const candidates = new Set(root.rules);
    for (const names of [part.fields, part.aliases]) {
      for (const field in names)
        for (const value of names[field] ?? []) collect(root, fold(value), candidates);
    }
    return [...candidates]
      .filter((candidate) => matches(candidate, part, asker))
      .sort((a, b) => a.order - b.order)
      .map(({ rule }) => rule);
  }

  private nodeFor(action: string, literal: string): Trie {
    let node = childOf(this.byAction, action);
    for (let at = 0; at < literal.length; at++) node = childOf(node.next, literal.charCodeAt(at));
    return node;
  }
}

function childOf<Key>(children: Map<Key, Trie>, key: Key): Trie {
  const child = children.get(key) ?? { rules: [], next: new Map() };
  children.set(key, child);
  return child;
}

function collect(root: Trie, value: string, found: Set<Compiled>): void {
  for (let start = 0; start < value.length; start++) {
    let node = root.next.get(value.charCodeAt(start));
    for (let at = start + 1; node; node = node.next.get(value.charCodeAt(at++))) {
      for (const rule of node.rules) found.add(rule);
    }
  }
}

function matches({ rule, workspace, conditions }: Compiled, part: Part, asker: Asker): boolean {
  if (workspace !== undefined && workspace !== asker.workspace) return false;
  if (rule.agent !== undefined && rule.agent.toLowerCase() !== asker.agent.toLowerCase()) return false;
  return conditions.every(
    ([field, test]) =>
      part.fields[field]?.some(test) || (rule.effect !== 'allow' && part.aliases?.[field]?.some(test)),
  );
}
