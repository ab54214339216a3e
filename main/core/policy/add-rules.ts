import { Document, isMap, isNode, isSeq, parseDocument, type YAMLSeq } from 'yaml';
import { ReinsError } from '../../../shared/errors';
import type { RuleBody } from '../../../shared/rule-body';
import { rulesOrThrow } from './parse-policy';
import { ruleId } from './rule';

/** The text of a policy file with those of these rules that it lacks. No other line changes, except an empty list's. */
export function addRules(text: string, rules: RuleBody[]): string {
  const known = new Set(rulesOrThrow(text)?.map(({ id }) => id));
  const fresh = new Map(rules.map((rule) => [ruleId(rule), fieldsOf(rule)]));
  for (const id of known) fresh.delete(id);
  if (fresh.size === 0) return text;

  const edited = insert(text, [...fresh.values()]);
  const kept = new Set(rulesOrThrow(edited)?.map(({ id }) => id));
  if ([...known].some((id) => !kept.has(id)))
    throw new ReinsError(
      'INVALID_PARAMS',
      'A rule cannot be added to this file without changing another. Edit it as text.',
    );
  return edited;
}

export const lineEndOf = (text: string) => /\r\n?|\n/.exec(text)?.[0] ?? '\n';

function fieldsOf(rule: RuleBody) {
  const { effect, action, where, agent, workspace, powers, reviewers, why, match, not_match } = rule;
  const conditions = Object.keys(where).length > 0 ? where : undefined;
  return { effect, action, where: conditions, agent, workspace, powers, reviewers, why, match, not_match };
}

function insert(text: string, rules: ReturnType<typeof fieldsOf>[]): string {
  const newline = lineEndOf(text);
  // This has the same offsets as the text.
  const source = text.replace(/\r(?!\n)/g, '\n');
  const { contents } = parseDocument(source, {
    schema: 'failsafe',
    customTags: ['null'],
    keepSourceTokens: true,
  });
  const list = isMap(contents) ? contents.items[0]?.value : contents;
  const splice = (from: number, to: number, added: string, into = text) =>
    into.slice(0, from) + added + into.slice(to);
  const addLines = (at: number, lines: string) =>
    splice(
      at,
      at,
      (/(^\uFEFF?|\n)$/.test(source.slice(0, at)) ? lines : `\n${lines}`).replaceAll('\n', newline),
    );

  if (isSeq(list) && list.srcToken?.type === 'block-seq') {
    const { indent } = list.srcToken;
    return addLines(endOfList(source, list, indent), blockOf(rules, indent));
  }
  const inline = rules.map((rule) => JSON.stringify(rule)).join(', ');
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  if (last) return splice(last.range[1], last.range[1], `, ${inline}`);
  if (isMap(contents) && contents.flow) {
    const [from, to] = (list ?? contents).range;
    return splice(from, to, list ? `[${inline}]` : `{"rules": [${inline}]}`);
  }

  // There is no rule yet. The new ones go below any that are commented out, in place of `[]` or `null`.
  const end = /^\.\.\.(\s|$)/m.exec(source)?.index ?? source.length;
  const indent = 2 + (contents?.srcToken?.type === 'block-map' ? contents.srcToken.indent : 0);
  const added = addLines(end, (isMap(contents) ? '' : 'rules:\n') + blockOf(rules, indent));
  const [from = 0, to = 0] = list?.range ?? [];
  const emptied = source.slice(from, to).includes('#') ? text.slice(from, to).replace(/^\[|\]$/g, '') : '';
  return from === to
    ? added
    : splice(from - Number(!emptied && source[from - 1] === ' '), to, emptied, added);
}

/** Where the line after the last rule starts. A comment that is indented within that rule belongs to it. */
function endOfList(source: string, list: YAMLSeq, indent: number): number {
  const rest = new RegExp(`[^\\n]*\\n?( {${indent + 1},}#[^\\n]*\\n?)*`, 'y');
  rest.lastIndex = (endOfValues(list) ?? source.length) - 1;
  rest.test(source);
  return rest.lastIndex;
}

/** A block's own range takes in the comments after it, which may be about the next rule. */
export function endOfValues(node: unknown): number | undefined {
  if (isMap(node) && !node.flow) return endOfValues(node.items.at(-1)?.value);
  if (isSeq(node) && !node.flow) return endOfValues(node.items.at(-1));
  return isNode(node) ? node.range?.[1] : undefined;
}

function blockOf(rules: ReturnType<typeof fieldsOf>[], indent: number): string {
  const document = new Document([], { aliasDuplicateObjects: false });
  const inline = (value?: object) =>
    value && document.createNode(value, { flow: true, aliasDuplicateObjects: false });
  for (const rule of rules)
    document.add(
      document.createNode({
        ...rule,
        where: inline(rule.where),
        powers: inline(rule.powers),
        reviewers: inline(rule.reviewers),
      }),
    );
  return document.toString({ lineWidth: 0 }).replace(/^(?=.)/gm, ' '.repeat(indent));
}
