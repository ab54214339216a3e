import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ACTIONS } from './actions';
import { CONTRACT } from './console/contract';
import { messageOf, toReinsError } from './errors';
import { validate } from './intent';

function failureOf(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test.each([
  [z.string().min(1), '', 'must not be empty'],
  [z.string().max(2000), 'a'.repeat(2001), 'must have at most 2,000 characters'],
  [z.string(), undefined, 'is missing'],
  [z.int(), 1.5, 'must be a whole number'],
  [z.number().positive(), 0, 'must be more than 0'],
  [z.enum(['a', 'b']), 'c', 'must be one of a, b'],
])('a field that is wrong is explained (%#)', (schema, name, words) => {
  expect(() => validate(z.object({ name: schema }), { name }, 'a tool')).toThrow(`name: ${words}`);
  expect(() =>
    validate(z.object({ rule: z.object({ agentName: schema }) }), { rule: { agentName: name } }),
  ).toThrow(new RegExp(`^The agent name ${words}\\.$`));
});

test('no method and no action answers in the validator’s words', () => {
  const schemas = [
    ...Object.values(CONTRACT).map(({ input }) => input),
    ...Object.values(ACTIONS).map(({ params }) => params),
  ];
  const values = [
    '',
    '%',
    'a'.repeat(5000),
    -1,
    0.5,
    1e30,
    true,
    null,
    undefined,
    [],
    [''],
    [{}],
    {},
    { '': 1 },
  ];
  const messages = schemas.flatMap((schema) =>
    values.map((value) => {
      const input = Object.fromEntries([...Object.keys(schema.shape), 'other'].map((name) => [name, value]));
      return failureOf(() => validate(schema, input, 'it')).message.replace('Invalid input for it.', '');
    }),
  );
  expect(messages.filter((message) => /Too (small|big)|Invalid|Unrecognized|expected/.test(message))).toEqual(
    [],
  );
});

test.each([
  [() => readFileSync('/no/such/file'), 'NOT_FOUND', 'There is no file or folder at /no/such/file.'],
  [() => readFileSync(import.meta.dirname), 'NOT_A_FILE', 'A file is needed, but that path is a folder.'],
  [
    () => decodeURIComponent('100%'),
    'INVALID_PARAMS',
    'The address has a % that starts no escape. Write that % as %25.',
  ],
])('what the system reports is explained (%#)', (work, code, message) => {
  expect(toReinsError(failureOf(work))).toMatchObject({ code, message });
});

test('a missing program is called one', () => {
  expect(messageOf(spawnSync('no-such-program').error)).toBe('The program no-such-program was not found');
});

test.each([
  [() => z.string().min(1).parse(''), 'The data is not in the form that Reins expects'],
  [() => JSON.parse('<html>'), 'The data is not valid JSON'],
  [() => new URL('shop'), 'That is not a full address, such as https://example.com'],
])('what a library throws is explained (%#)', (work, message) => {
  expect(messageOf(failureOf(work))).toBe(message);
});

test('a failed fetch is told by its cause', async () => {
  const server = createServer((socket) => socket.once('data', () => socket.end())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const told = await fetch(`http://127.0.0.1:${server.address().port}`).catch(messageOf);
  server.close();
  expect(told).toBe('The other side closed the connection');
});
