import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Piece, readMarkdown, textOf } from './markdown-tree';

const tagsOf = (pieces: Piece[]): string[] =>
  pieces.flatMap((piece) =>
    typeof piece === 'string' ? [] : 'tag' in piece ? [piece.tag, ...tagsOf(piece.children)] : ['checkbox'],
  );
const shown = (source: string) => readMarkdown(source).map(textOf).join('');

test.each([
  ['# A\n\n## B', 'h3 h4'],
  ['3. a\n7. **b**\n   - `c`', 'ol li span div li span div strong ul li span div code'],
  ['- [x] a\n- [ ] b', 'ul li span div checkbox li span div checkbox'],
  ['- [X] a\n\n- [ ] b', 'ul li span div p checkbox li span div p checkbox'],
  ['| a |\n|:-|\n| b |', 'table thead tr th tbody tr td'],
  ['> a\n\n```sh\nls\n```', 'blockquote p pre small'],
])('lays out %j, with CRLF too', (source, tags) => {
  expect(tagsOf(readMarkdown(source)).join(' ')).toBe(tags);
  expect(readMarkdown(source.replaceAll('\n', '\r\n'))).toEqual(readMarkdown(source));
});

test.each([
  '<!-- unseen -->',
  'a <b title="unseen">b</b>',
  '![a](unseen.png)',
  '[a](b "unseen")',
  '[a]: b\n[a]: unseen',
  '| a |\n|-|\n| b | unseen |',
  '```sh unseen\nls\n```',
  `${'>'.repeat(12_000)} unseen`,
  `${'- '.repeat(6000)}unseen`,
])('shows what Markdown would hide (%#)', (source) => {
  expect(shown(source)).toContain('unseen');
  expect(tagsOf(readMarkdown(source)).length).toBeLessThan(50);
});

test('no word is lost, whatever is around it', async () => {
  const marks = fc.constantFrom(
    ...'\n|\n\n|# |- |> |1. |```|`|*|[|]|(|)|: |<|>|!|\\|  |词'.split('|'),
    '|',
    '\n|-|\n',
  );
  await fc.assert(
    fc.property(fc.array(marks, { maxLength: 40, size: 'max' }), (parts) => {
      const source = parts.join('');
      expect(shown(source).match(/词/g)).toEqual(source.match(/词/g));
    }),
    { numRuns: 300 },
  );
});
