import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiff } from './diff-rows';
import { splitIntoParts } from './text-parts';

const run = fc
  .tuple(fc.constantFrom('a', '\n', '😀', 'ab\n'), fc.nat(30_000))
  .map(([unit, times]) => unit.repeat(times));

test('G8: parts are small, whole, and together hide nothing', async () => {
  await fc.assert(
    fc.property(fc.array(run, { maxLength: 4 }), (runs) => {
      const text = runs.join('');
      const { parts, lines } = splitIntoParts(text);
      const pieces = parts.map(({ start, end }) => text.slice(start, end));
      expect(pieces.join('') === text).toBe(true);
      expect(
        pieces.every(
          (piece) => piece.length <= 20_000 && piece.split('\n').length <= 501 && piece.isWellFormed(),
        ),
      ).toBe(true);
      expect(lines).toBe(text === '' ? 0 : text.replace(/\n$/, '').split('\n').length);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a part of a diff keeps its line numbers, and the counts cover the whole', () => {
  const patch = '@@ -1 +1,2 @@\n a\n+b\n@@ -9,2 +10 @@\n-@@ c\n d\n\\ No newline at end of file';
  expect(readDiff(patch, { start: patch.indexOf('-@@'), end: patch.length })).toEqual({
    added: 1,
    removed: 1,
    rows: [
      { kind: 'removed', before: 9, text: '@@ c' },
      { kind: 'context', before: 10, after: 10, text: 'd' },
      { kind: 'note', text: ' No newline at end of file' },
    ],
  });
});
