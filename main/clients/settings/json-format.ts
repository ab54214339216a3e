import { createScanner, type Node, parseTree } from 'jsonc-parser';
import { ReinsError } from '../../../shared/errors';
import { parseJsonc } from '../../base/jsonc';
import { type Format, lineEndOf, type Path } from './format';

/** jsonc-parser's own `modify` reformats the lines next to an edit and drops their comments, so this only splices. */
export const jsonFormat: Format = {
  parse: parseJsonc,

  set(text, path, value, file) {
    let node = treeOf(text);
    if (!node) {
      const eol = lineEndOf(text);
      return jsonFormat.set(`${text}${/[^\r\n\uFEFF]$/.test(text) ? eol : ''}{}${eol}`, path, value, file);
    }
    for (const [depth, key] of path.entries()) {
      const expected = typeof key === 'number' ? 'array' : 'object';
      if (node.type !== expected) {
        const line = text.slice(0, node.offset).split('\n').length;
        const what = path.slice(0, depth).join('.') || 'the file';
        throw new ReinsError('INVALID_PARAMS', `${file}, line ${line}: ${what} should be an ${expected}.`);
      }
      const member = memberOf(node, key);
      if (!member) return insert(text, node, key, wrap(path.slice(depth + 1), value));
      node = valueOf(member);
    }
    return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
  },

  remove(text, path) {
    let member = treeOf(text);
    for (const key of path) member &&= memberOf(valueOf(member), key);
    if (!member) return text;

    const siblings = member.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
    const before = text.slice(0, member.offset);
    // The line break before it may be what ends a comment, so it goes only if another follows.
    const endsLine = /^,?[ \t]*[\r\n]/.test(text.slice(endOf(member)));
    const start = endsLine ? before.trimEnd().length : member.offset;
    if (comma === undefined) return splice(text, start, endOf(member), '');
    return comma > member.offset
      ? splice(splice(text, comma, comma + 1, ''), start, endOf(member), '')
      : splice(splice(text, start, endOf(member), ''), comma, comma + 1, '');
  },
};

const treeOf = (text: string) => parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
const endOf = (node: Node) => node.offset + node.length;
const valueOf = (node: Node) => (node.type === 'property' && node.children?.[1]) || node;
const splice = (text: string, from: number, to: number, added: string) =>
  text.slice(0, from) + added + text.slice(to);

const wrap = (path: Path, value: unknown) =>
  path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);

/** Of a repeated key, clients read the last. */
function memberOf({ children = [] }: Node, key: string | number): Node | undefined {
  return typeof key === 'number'
    ? children[key]
    : children.findLast((member) => member.children?.[0]?.value === key);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function insert(text: string, parent: Node, key: string | number, value: unknown): string {
  const eol = lineEndOf(text);
  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent.offset);
  const spansLines = (to: number) => /[\r\n]/.test(text.slice(parent.offset, to));
  const indent = last && spansLines(last.offset) ? indentAt(text, last.offset) : outer + unitOf(text);
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;

  const name = typeof key === 'number' ? '' : `${JSON.stringify(key)}: `;
  const member = `${eol}${indent}${name}${render(text, value, indent)}${hasTrailingComma ? ',' : ''}`;
  const at = text.slice(0, endOf(parent) - 1).trimEnd().length;
  const added = splice(text, at, at, spansLines(endOf(parent)) ? member : member + eol + outer);
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ',') : added;
}

const unitOf = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, unitOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}
