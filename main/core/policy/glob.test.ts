import * as fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { compilePattern } from './patterns.ts';

const joined = (parts, separator, maxLength) =>
  fc.array(parts, { minLength: 1, maxLength }).map((some) => some.join(separator));

test('a glob matches what picomatch does', async () => {
  const name = joined(fc.constantFrom('a', 'b', '*a', '*b', '?', '[ab]', '[a-c]', '{a,bc}', '界'), '', 3);
  const glob = joined(
    fc.oneof(
      name,
      name.map((start) => `${start}*`),
      fc.constant('**'),
    ),
    '/',
    3,
  )
    // Only picomatch knows when its trailing `**` also matches the folder itself.
    .filter((written) => !written.endsWith('**'));
  const path = joined(joined(fc.constantFrom('a', 'b', 'c', '界'), '', 4), '/', 4);
  await fc.assert(
    fc.property(glob, fc.array(path, { minLength: 30, maxLength: 30 }), (pattern, paths) => {
      const reference = picomatch(pattern, { dot: true });
      expect(paths.filter(compilePattern('path', pattern, false))).toEqual(
        paths.filter((each) => reference(each)),
      );
    }),
    { seed: 16, numRuns: 1500 },
  );
});

test.each([
  ['src/**', 'src', true],
  ['**', '.', true],
  ['*', '.', false],
  ['**.ts', 'a/b.ts', true],
  ['a\\*', 'a*', true],
  ['a\\*', 'ab', false],
  ['[!.]*', '.env', false],
  ['v[[:digit:]]', 'v1', true],
  ['v{1..3}', 'v2', true],
  ['{a}', '{a}', true],
  ['{a,{b,c}/d}', 'c/d', true],
  ['[...slug]/*', '[...slug]/page.tsx', true],
  ['a//./b', 'a/b', true],
])('allowing %s, %s gives %s', (pattern, path, expected) => {
  expect(compilePattern('path', pattern, false)(path)).toBe(expected);
});

// With backtracking, none of these would end within years.
test.each([
  ['*a*a*a*a*a*a*a*a*a*a*b', 'a'.repeat(61)],
  [`${'*a'.repeat(900)}*b`, 'a'.repeat(4000)],
  [`${'**/a/'.repeat(300)}b`, 'a/'.repeat(2000)],
  [`${'*[a]*/'.repeat(300)}b`, '[a]/'.repeat(1000)],
  [`${'{a,a*}'.repeat(300)}b`, 'a'.repeat(4000)],
])('a pattern that is built to backtrack gets its answer (%#)', (pattern, path) => {
  expect([true, false].map((broadly) => compilePattern('path', pattern, broadly)(path))).toEqual([
    false,
    false,
  ]);
});

test('any text is a pattern', async () => {
  const text = joined(fc.constantFrom(...'[]{}()\\*?!^-,./:az😀', '[:x:]', '\ud800'), '', 12);
  await fc.assert(
    fc.property(
      text,
      text,
      (pattern, path) => typeof compilePattern('path', pattern, true)(path) === 'boolean',
    ),
    { seed: 16, numRuns: 2000 },
  );
});
