import { expect, test } from 'vitest';
import { addRules } from './add-rules.ts';

const RULE = { effect: 'deny', action: 'tool/file/*', where: { path: '*.tf' } };
const added = (indent) =>
  '- effect: deny\n  action: tool/file/*\n  where: { path: "*.tf" }\n'.replace(
    /^(?=.)/gm,
    ' '.repeat(indent),
  );
const OLD = '{effect: ask,   action: "*"}';
const INLINE = JSON.stringify(RULE);

const CASES = [
  ['', `rules:\n${added(2)}`],
  ['# rules:\n#   - effect: ask', `# rules:\n#   - effect: ask\nrules:\n${added(2)}`],
  ['---\n# Mine.\n', `---\n# Mine.\nrules:\n${added(2)}`],
  ['Rules:\n  # - effect: ask\n', `Rules:\n  # - effect: ask\n${added(2)}`],
  ['rules: [] # none\n...\n', `rules: # none\n${added(2)}...\n`],
  ['rules: null\n', `rules:\n${added(2)}`],
  [`rules:\n- ${OLD}`, `rules:\n- ${OLD}\n${added(0)}`],
  [`rules:\n    -   ${OLD}  # a\n\n# End.\n`, `rules:\n    -   ${OLD}  # a\n${added(4)}\n# End.\n`],
  ...['    # why: no\n', '    why: |\n      Two\n      lines\n', '    why:\n'].map((last) => {
    const text = `rules:\n  - effect: ask\n    action: "*"\n${last}`;
    return [text, text + added(2)];
  }),
  [`rules: [\n  ${OLD}, # a\n]\n`, `rules: [\n  ${OLD}, ${INLINE}, # a\n]\n`],
  ['{\n  "rules": []\n}\n', `{\n  "rules": [${INLINE}]\n}\n`],
  ['{}\n', `{"rules": [${INLINE}]}\n`],
];

test.each(CASES)('only the new lines change in %j', (text, expected) => {
  expect(addRules(text, [RULE])).toBe(expected);
  const saved = (plain) => `\uFEFF${plain.replaceAll('\n', '\r\n')}`;
  if (text.includes('\n')) expect(addRules(saved(text), [RULE])).toBe(saved(expected));
});

test('a rule is never written twice', () => {
  const once = addRules('', [RULE, RULE]);
  expect([once, addRules(once, [{ ...RULE, why: 'Again.' }])]).toEqual([`rules:\n${added(2)}`, once]);
});

test('a broken file is named by its line', () => {
  expect(() => addRules('rules:\n  - [', [RULE])).toThrow(/^Line 2 of policy.yaml: The indentation/);
});
