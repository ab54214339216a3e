import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiff } from './diff-rows';
import { spansOf } from './diff-spans';

function pieces(path, ...lines) {
  const { rows } = readDiff(['@@ -1 +1 @@', ...lines].join('\n'), { start: 0, end: Infinity });
  return spansOf(path, rows)
    .map((spans, at) => spans.map((span) => ({ ...span, text: rows[at].text.slice(span.start, span.end) })))
    .slice(1);
}
const joined = (spans) => spans.map(({ text }) => text).join('');
const marked = (...lines) =>
  pieces('a', ...lines).map((spans) => joined(spans.filter(({ changed }) => changed)));

test('the words that changed are marked, and a line that was rewritten is not', () => {
  expect(marked('-total = total + price;', '+total = total + price * count;')).toEqual(['', ' * count']);
  expect(marked('-购物车的总价是十元', '+购物车的总价是九元')).toEqual(['十', '九']);
  expect(marked('-one thing', '+another matter')).toEqual(['', '']);
  expect(marked('-call(a, b)', '\\ No newline at end of file', '+call(a, c)')).toEqual(['b', '', 'c']);
});

test('each side of a hunk is coloured as one text, in the language of its name', () => {
  const syntax = (...args) => pieces(...args).map((spans) => spans[0].syntax);
  expect(syntax('src/A.TS', '-/* gone', ' const a = 1;', '-still gone */')).toEqual([
    'comment',
    'comment',
    'comment',
  ]);
  expect(syntax('a.ts', '-/* gone', '+const a = 1;')).toEqual(['comment', 'keyword']);
  expect(syntax('a.constructor', '+const a = 1;')).toEqual([undefined]);
});

test('G2: the spans of a row cover all of its text, and split no character', async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'if', ' ', '"', "'", '\\', '/*', '<', '\r', '😀', '价', '\u202e'),
  });
  const line = fc.tuple(fc.constantFrom('+', '-', ' '), text).map((parts) => parts.join(''));
  await fc.assert(
    fc.property(fc.constantFrom('a.ts', 'a.c', 'a.md', 'a.html'), fc.array(line), (path, lines) => {
      const rows = pieces(path, ...lines);
      expect(rows.map(joined)).toEqual(lines.map((each) => each.slice(1)));
      expect(rows.flat().filter((span) => !span.text.isWellFormed())).toEqual([]);
    }),
    { seed: 1, numRuns: 200 },
  );
});
