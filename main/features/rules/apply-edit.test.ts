import { expect, test } from 'vitest';
import { sha256 } from '../../base/digest';
import { applyEdit, rulesIn } from './apply-edit';

test.each(['\n', '\r\n', '\r'])('removing a rule keeps the other lines, which end in %j', (end) => {
  const kept = ['\uFEFF# Mine.', 'rules:', '  - { effect: ask, action: "*" } # Always.', ''].join(end);
  const text = `${kept}  - effect: deny${end}    action: "*"${end}`;
  const { id, line } = rulesIn(text)[1];
  expect(applyEdit(text, { kind: 'remove', base: sha256(text), id, line })).toBe(kept);
});

test.each([
  ['- effect: deny', 'Line 1 of policy.yaml: The file must start with the line "rules:".'],
  ['rules:\n  - deny rm', 'Line 2 of policy.yaml: A rule is a set of fields'],
  [
    'rules:\n  - effect: deny\n    action: *\n',
    'Line 3 of policy.yaml: A value that starts with * needs quotes.',
  ],
])('what is wrong in %j is said with its line', (text, message) => {
  expect(() => rulesIn(text)).toThrow(message);
});

test('a non-breaking space that breaks the file is named', () => {
  expect(() => rulesIn('rules:\n  - effect:\u00A0ask\n    action: "*"\n')).toThrow(
    /^Line 2.*non-breaking space/,
  );
});
