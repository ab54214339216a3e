import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromFragment, toFragment } from './address';

test('an address survives a URL, whatever its item holds', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (item) => {
      const { hash } = new URL(toFragment({ screen: 'sessions', item, part: item }), 'http://localhost/');
      expect(fromFragment(hash)).toEqual({ screen: 'sessions', item, part: item });
    }),
    { seed: 1 },
  );
});

test.each([
  ['', 'approvals'],
  ['#reins_secret', 'approvals'],
  ['#/nowhere/1', 'approvals'],
  ['#/traces/%E0%A4%A', 'traces'],
  ['#/traces/', 'traces'],
])('the fragment "%s" leads to %s', (fragment, screen) => {
  expect(fromFragment(fragment)).toEqual({ screen });
});
