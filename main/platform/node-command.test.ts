import { expect, test } from 'vitest';
import { nodeCommand } from './node-command';

test('a packaged script runs from its copy, under the Node beside the archive', () => {
  expect(nodeCommand('/opt/My Reins/resources/app.asar/out/main/reins.cjs')).toEqual({
    command: '/opt/My Reins/resources/app.asar.unpacked/node_modules/node/bin/node',
    args: ['/opt/My Reins/resources/app.asar.unpacked/out/main/reins.cjs'],
  });
});

test.each(['/src/reins/out/main/reins.cjs', '/opt/app.asar.unpacked/out/main/reins.cjs'])(
  '%s runs under the present runtime',
  (script) => expect(nodeCommand(script)).toMatchObject({ command: process.execPath, args: [script] }),
);
