import { type Document, isMap, isNode, isScalar, isSeq, parseDocument, type YAMLMap } from 'yaml';
import type { PolicyEdit, RuleDraft } from '../../../shared/console/workbench';
import { ReinsError } from '../../../shared/errors';
import { sha256 } from '../../base/digest';
import { addRules, endOfValues, lineEndOf } from '../../core/policy/add-rules';
import { rulesOrThrow } from '../../core/policy/parse-policy';
import type { FileRule } from '../../core/policy/rule';

const parse = (text: string) =>
  parseDocument(text, { schema: 'failsafe', customTags: ['null'], keepSourceTokens: true });
const WRITING = { lineWidth: 0, verifyAliasOrder: false };
const KEYS = [
  'effect',
  'action',
  'where',
  'agent',
  'workspace',
  'powers',
  'reviewers',
  'why',
  'match',
  'not_match',
] as const;

/** The file's text after an edit. Whatever the edit does not concern stays as it was written. */
export function applyEdit(text: string, edit: PolicyEdit): string {
  if (edit.kind === 'add') return addRules(text, edit.rules);
  if (edit.base !== sha256(text)) throw changedMeanwhile();
  const edited = plain(editPlain(plain(text), edit));
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  return bom + edited.replaceAll('\n', lineEndOf(text));
}

export function rulesIn(text: string): FileRule[] {
  const rules = rulesOrThrow(text);
  if (rules) return rules;
  throw new ReinsError('INVALID_PARAMS', 'There is no list of rules. To have none, write "rules: []".');
}

function editPlain(text: string, edit: Exclude<PolicyEdit, { kind: 'add' }>): string {
  if (edit.kind === 'text') return edit.text;
  const rules = rulesIn(text);
  const index = rules.findIndex(({ id, line }) => id === edit.id && line === edit.line);
  if (index < 0) throw changedMeanwhile();
  const draft = edit.kind === 'change' ? edit.rule : undefined;
  const edited = rewrite(text, index, draft);

  // An anchor can carry a change into other rules, or be missed by them.
  const expected = rules.filter((_, at) => draft !== undefined || at !== index).map(({ id }) => id);
  if (rulesIn(edited).some(({ id }, at) => !(draft && at === index) && id !== expected[at]))
    throw needsText();
  return edited;
}

/** Replaces one entry of the list, or removes it when there is no draft. */
function rewrite(text: string, index: number, draft?: RuleDraft): string {
  const document = parse(text);
  const pair = isMap(document.contents) ? document.contents.items[0] : undefined;
  const list = pair?.value;
  if (!pair || !isSeq(list)) throw needsText();
  const entry = list.items[index];
  if (!entry) throw needsText();

  if (list.srcToken?.type !== 'block-seq') {
    if (draft) update(document, entry, draft);
    else list.delete(index);
    return document.toString(WRITING);
  }

  const dashes = list.srcToken.items.flatMap(({ start }) =>
    start.filter(({ type }) => type === 'seq-item-ind'),
  );
  const dash = dashes[index]?.offset ?? entry.range[0];
  const start = text.lastIndexOf('\n', dash) + 1;
  const end = `${text}\n`.indexOf('\n', (endOfValues(entry) ?? entry.range[1]) - 1) + 1;
  const [above, below] = [text.slice(0, start), text.slice(end)];
  if (!draft) {
    if (list.items.length > 1) return above + below;
    const colon = text.indexOf(':', pair.key.range[1]) + 1;
    return `${above.slice(0, colon)} []${above.slice(colon)}${below}`;
  }
  const alone = parse(text.slice(start, end));
  update(alone, alone.get(0), draft);
  return above + alone.toString(WRITING).replace(/^(?=.)/gm, text.slice(start, dash)) + below;
}

function update(document: Document, entry: unknown, draft: RuleDraft): void {
  if (!isMap(entry) || entry.has('<<')) throw needsText();
  const { where, reviewers } = draft;
  const fields = {
    ...draft,
    where: isEmpty(where) ? undefined : where,
    reviewers: reviewers && { ...reviewers, count: String(reviewers.count) },
  };
  for (const key of KEYS) assign(document, entry, key, fields[key]);
}

/** Sets a value in place where it can, so that its comment and quotes stay. */
function assign(
  document: Document,
  map: YAMLMap,
  key: string,
  value?: string | string[] | Record<string, string | undefined>,
): void {
  const written = map.items.find((pair) => nameOf(pair.key) === key)?.key ?? key;
  const old: unknown = map.get(written, true);
  if (value === undefined) {
    map.delete(written);
  } else if (typeof value === 'string' && isScalar(old)) {
    old.value = value;
  } else if (typeof value === 'object' && !Array.isArray(value) && isMap(old)) {
    for (const field of new Set([...old.items.map((pair) => nameOf(pair.key)), ...Object.keys(value)]))
      assign(document, old, field, value[field]);
  } else {
    const node = document.createNode(value, { flow: true });
    if (isNode(old)) node.comment = old.comment;
    map.set(written, node);
  }
}

const nameOf = (key: unknown) => String(key).toLowerCase();
const isEmpty = (where: object) => Object.keys(where).length === 0;
const plain = (text: string) => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

function changedMeanwhile(): ReinsError {
  return new ReinsError(
    'FILE_CHANGED',
    'The policy file has changed since you opened this, so nothing was saved. Close this and start from the new version.',
  );
}

function needsText(): ReinsError {
  return new ReinsError(
    'INVALID_PARAMS',
    'This rule shares its text with others through a YAML anchor. Edit it as text.',
  );
}
