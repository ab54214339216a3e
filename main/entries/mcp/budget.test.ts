import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonSize } from '../../base/json-size.ts';
import { RESULT_BUDGET, withinBudget } from './budget.ts';

const long = fc
  .tuple(fc.string({ unit: 'binary', minLength: 1, maxLength: 8 }), fc.integer({ min: 1, max: 30_000 }))
  .map(([unit, times]) => unit.repeat(times));
const many = fc
  .tuple(fc.jsonValue({ maxDepth: 1 }), fc.nat(20_000))
  .map(([item, count]) => Array(count).fill(item));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    long,
    many,
    fc.dictionary(fc.stringMatching(/^[a-z]{1,9}$/), tie('value'), { maxKeys: 6 }),
  ),
}));

test('whatever its shape, a result fits the budget, and what was cut is named', async () => {
  const result = fc.record(
    { stdout: value, content: value, rows: value, message: long },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.property(result, (data) => {
      const kept = [];
      const fitted = withinBudget({ ...data, status: 'ok', trace_id: 't' }, (text) => `id${kept.push(text)}`);
      expect(jsonSize(fitted)).toBeLessThanOrEqual(RESULT_BUDGET);
      expect(fitted).toMatchObject(kept.length === 0 ? data : { status: 'ok', trace_id: 't' });
      for (const at of kept.keys()) expect(fitted.message).toContain(`id "id${at + 1}"`);
    }),
    { seed: 15, numRuns: 60 },
  );
});

test('text is cut between characters, and the offset continues it exactly', () => {
  const stdout = `a${'😀'.repeat(40_000)}z`;
  const fitted = withinBudget({ status: 'ok', trace_id: 't', stdout }, () => 'x');
  const [head, missing, tail] = fitted.stdout.split(/\n\[… (\d+) characters left out …\]\n/);
  expect([head.isWellFormed(), tail.isWellFormed()]).toEqual([true, true]);
  expect(fitted.message).toContain(`offset ${head.length}.`);
  expect(head + stdout.slice(head.length, head.length + Number(missing)) + tail).toBe(stdout);
});
