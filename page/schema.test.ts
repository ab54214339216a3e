import { Validator } from '@cfworker/json-schema';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { misfit } from './schema.ts';

const key = fc.constantFrom('a', 'b');
const small = fc.nat(3);
const { value, schema } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, 1.5, 2, '', 'a', 'b😀', 'abcd'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  ),
  inner: fc.oneof({ maxDepth: 2 }, fc.record({}), tie('schema')),
  schema: fc
    .subarray(
      [
        'type',
        'enum',
        'anyOf',
        'properties',
        'required',
        'additionalProperties',
        'items',
        'pattern',
        'minimum',
        'maxLength',
        'minItems',
      ],
      { maxLength: 3 },
    )
    .chain((keywords) => {
      const all = {
        type: fc.constantFrom('string', 'integer', 'object', 'array', ['null', 'number']),
        enum: fc.constant(['a', 2, null]),
        anyOf: fc.constant([{ type: 'string' }, { maximum: 1 }]),
        properties: fc.dictionary(key, tie('inner')),
        required: fc.uniqueArray(key),
        additionalProperties: fc.oneof(fc.boolean(), tie('inner')),
        items: tie('inner'),
        pattern: fc.constant('^a'),
        minimum: small,
        maxLength: small,
        minItems: small,
      };
      return fc.record(Object.fromEntries(keywords.map((name) => [name, all[name]])));
    }),
}));

test('it agrees with a full validator on the keywords that it checks', async () => {
  await fc.assert(
    fc.property(value, schema, (given, rules) => {
      expect(misfit(given, rules) === undefined).toBe(
        new Validator(structuredClone(rules)).validate(given).valid,
      );
    }),
    { numRuns: 2000 },
  );
});

test('it names the place, and takes no inherited name for a property', () => {
  const rules = { properties: { tags: { items: { type: 'string' } } }, additionalProperties: false };
  expect(misfit({ tags: ['a', 1] }, rules)).toBe('input.tags[1] must be of type string');
  expect(misfit({ constructor: 1 }, rules)).toBe('input.constructor is not expected');
});
