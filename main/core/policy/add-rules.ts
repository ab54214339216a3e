import { isMap, isSeq, parseDocument } from 'yaml';
import type { RuleBody } from '../../../shared/rule-body';

/** The text of a policy file with these rules at its end. Comments, quoting and line endings stay. */
export function addRules(text: string, rules: RuleBody[]): string {
  const document = parseDocument(text, { schema: 'failsafe', customTags: ['null'] });
  const keys = isMap(document.contents) ? document.contents.items.map(({ key }) => String(key)) : [];
  const key = keys.find((name) => name.toLowerCase() === 'rules') ?? 'rules';
  const existing: unknown = document.get(key);
  const list = isSeq(existing) ? existing : document.createNode<unknown[]>([]);
  if (keys.length === 0) document.contents = null;
  if (list !== existing) document.set(key, list);
  if (list.items.length === 0) list.flow = false;

  for (const { effect, action, where, agent, workspace, powers, why } of rules) {
    const conditions = Object.keys(where).length > 0 ? document.createNode(where, { flow: true }) : undefined;
    list.add(document.createNode({ effect, action, where: conditions, agent, workspace, powers, why }));
  }
  const written = (text.startsWith('\uFEFF') ? '\uFEFF' : '') + document.toString({ lineWidth: 0 });
  return text.includes('\r\n') ? written.replace(/\r?\n/g, '\r\n') : written;
}
