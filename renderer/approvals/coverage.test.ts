import { expect, test } from 'vitest';
import { coverageOf } from './coverage';

test.each([
  ['tool/exec/shell', { cmd: 'npm test *' }, 'running “npm test” with any arguments, or none'],
  ['tool/exec/shell', { cmd: ' rm \\* ' }, 'running only the command “rm *”'],
  ['tool/exec/shell', { cmd: '*' }, 'running any command'],
  ['tool/exec/shell', { cmd: 'git * x *' }, 'running any command like “git * x *”, where * is any text'],
  ['tool/file/write', { path: 'app/\\[id\\].ts' }, 'writing only the file “app/[id].ts”'],
  ['tool/file/write', { path: '文档/' }, 'writing any file under “文档/”, at any depth'],
  ['tool/file/write', { path: 'src/**' }, 'writing any file under “src/”, at any depth'],
  ['tool/file/write', { path: '.' }, 'writing any file in the workspace'],
  [
    'surface/invoke',
    { origin: '*', capability: 'add' },
    'surface/invoke for any origin and only the capability “add”',
  ],
  ['surface/invoke', {}, 'every surface/invoke request'],
])('%s where %j covers %s', (action, where, covered) => {
  expect(coverageOf({ action, where })).toBe(`Covers ${covered}.`);
});
