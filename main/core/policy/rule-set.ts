import { ACTION_NAMES } from '../../../shared/actions';
import type { Part } from '../../../shared/part';
import { atOnce, type Pace, type Steps } from '../../base/steps';
import { type Asker, type CompiledRule, compileRule } from './compiled-rule';
import { LinkedPaths } from './linked-paths';
import { compilePattern, fold } from './patterns';
import type { Rule } from './rule';
import { vagueCommandOf } from './shell/unknown-words';

interface Compiled extends CompiledRule {
  rule: Rule;
  order: number;
}

/** The tree is walked from every place in a value, so its depth bounds that work. */
const LONGEST_LITERAL = 32;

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
  private readonly suspicious: Compiled[] = [];
  private links = new LinkedPaths([]);
  /** An asker stands for one judgement, during which the links are looked at once. */
  private readonly linkedNames = new WeakMap<Asker, (path: string) => string[]>();

  constructor(
    readonly rules: readonly R[],
    compilesLater = false,
  ) {
    this.restricts = rules.some(({ effect }) => effect !== 'allow');
    if (!compilesLater) atOnce(this.compile());
  }

  /** For rules that may be thousands. */
  static *inSteps<R extends Rule>(rules: readonly R[]): Steps<RuleSet<R>> {
    const set = new RuleSet(rules, true);
    yield* set.compile();
    return set;
  }

  /** In the order in which they were written. `intent` is all the parts that are judged with this one. */
  matching(judged: Part, asker: Asker, intent: readonly Part[] = [judged]): Rule[] {
    const { part, candidates } = this.candidatesFor(judged, asker);
    return inOrder(candidates.filter((candidate) => candidate.matches(part, asker, intent)));
  }

  /** The same for rules that may be thousands, with no text by which to pass over any. */
  async matchingAt(pace: Pace, judged: Part, asker: Asker, intent: readonly Part[]): Promise<Rule[]> {
    const { part, candidates } = this.candidatesFor(judged, asker);
    return inOrder(await pace.filter(candidates, (candidate) => candidate.matches(part, asker, intent)));
  }

  /** The team's rules that a command may come to match, once what is not known of it is filled in. */
  suspecting(part: Part, asker: Asker, intent: readonly Part[]): Rule[] {
    const command = this.suspicious.length > 0 && vagueCommandOf(part, intent);
    return command ? inOrder(this.suspicious.filter((each) => each.suspects?.(command, asker))) : [];
  }

  private candidatesFor(judged: Part, asker: Asker): { part: Part; candidates: Compiled[] } {
    const root = this.byAction.get(judged.action);
    if (!root) return { part: judged, candidates: [] };
    const part = this.withLinkedNames(judged, asker);
    const reached = new Set([root]);
    for (const names of [part.fields, part.aliases]) {
      for (const field in names) for (const value of names[field] ?? []) collect(root, fold(value), reached);
    }
    return { part, candidates: [...new Set([...reached].flatMap(({ rules }) => rules))] };
  }

  private *compile(): Steps {
    const fixedPaths = new Set<string>();
    for (const [order, rule] of this.rules.entries()) {
      const compiled = { ...compileRule(rule), rule, order };
      for (const action of actionsOf(rule))
        for (const literal of compiled.literals)
          this.nodeFor(action, literal.slice(-LONGEST_LITERAL)).rules.push(compiled);
      if (compiled.suspects) this.suspicious.push(compiled);
      for (const path of compiled.fixedPaths) fixedPaths.add(path);
      yield;
    }
    this.links = new LinkedPaths([...fixedPaths]);
  }

  private withLinkedNames(part: Part, asker: Asker): Part {
    if (asker.workspace === undefined || !part.action.startsWith('tool/file/')) return part;
    const namesOf = this.linkedNames.get(asker) ?? this.links.namesIn(asker.workspace);
    this.linkedNames.set(asker, namesOf);
    const aliases = part.aliases?.path ?? [];
    const linked = [...(part.fields.path ?? []), ...aliases].flatMap(namesOf);
    return linked.length > 0
      ? { ...part, aliases: { ...part.aliases, path: [...aliases, ...linked] } }
      : part;
  }

  private nodeFor(action: string, literal: string): Trie {
    let node = childOf(this.byAction, action);
    for (let at = 0; at < literal.length; at++) node = childOf(node.next, literal.charCodeAt(at));
    return node;
  }
}

const inOrder = (matched: Compiled[]) => matched.sort((a, b) => a.order - b.order).map(({ rule }) => rule);

function childOf<Key>(children: Map<Key, Trie>, key: Key): Trie {
  const child = children.get(key) ?? { rules: [], next: new Map() };
  children.set(key, child);
  return child;
}

function collect(root: Trie, value: string, reached: Set<Trie>): void {
  for (let start = 0; start < value.length; start++) {
    let node = root.next.get(value.charCodeAt(start));
    for (let at = start + 1; node; node = node.next.get(value.charCodeAt(at++))) {
      if (node.rules.length > 0) reached.add(node);
    }
  }
}
