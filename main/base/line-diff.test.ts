import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { editsBetween, hunksBetween } from './line-diff.ts';

const text = fc
  .array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'd'), { maxLength: 30, size: 'max' })
  .map((parts) => parts.join(''));
const changed = (before, after) =>
  editsBetween(before, after).reduce((sum, { from, to, start, end }) => sum + to - from + end - start, 0);
const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n}\n`);

test('its hunks lead from one text to the other', async () => {
  await fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after);
      expect(applyPatch(before, `--- a\n+++ b\n${hunksBetween(before, after)}\n`)).toBe(after);
    }),
    { numRuns: 500 },
  );
});

test('thousands of scattered edits, or a block that moves, leave the other lines alone', () => {
  const before = lines(30_000);
  expect(
    changed(
      before,
      before.map((line, n) => (n % 6 === 0 ? `new ${n}\n` : line)),
    ),
  ).toBe(10_000);
  expect(changed(before, [...before.slice(2000), ...before.slice(0, 2000)])).toBe(4000);
});
