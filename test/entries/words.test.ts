import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReins } from '../support/plane.ts';

test('a person is told the cause in plain words, whichever library met it', async () => {
  const { person, workspace } = await startReins();
  const told = (method, input) => person.api(method, input).then(JSON.stringify, ({ message }) => message);
  const missing = join(workspace, 'missing');
  expect(await told('updateSettings', { reviewer: '' })).toBe('The reviewer must not be empty.');
  expect(await told('saveDatabase', { name: 'shop', location: missing })).toBe(
    `There is no file or folder at ${missing}.`,
  );
  expect(await told('addServer', { name: 'gone', launch: { type: 'stdio', command: missing } })).toContain(
    'a program was not found',
  );
});
