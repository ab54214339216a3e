import { mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fateOf, isSameFolder, locateFolder } from '../../main/platform/folder-identity.ts';
import { tempFolder } from '../support/folders.ts';

test('a folder stays itself when it is written to or dated back, and another at its path is not it', () => {
  const root = join(tempFolder({ 'project/a': '' }), 'project');
  const trusted = locateFolder(root);
  writeFileSync(join(root, 'b'), '');
  utimesSync(root, new Date('2001-01-01'), new Date('2001-01-01'));
  expect(fateOf(trusted)).toBeUndefined();
  renameSync(root, `${root}.old`);
  mkdirSync(root);
  expect(fateOf(trusted)).toBe('replaced');
});

test.each([
  ['fixed', ['70:500']],
  ['move back', ['70:500', '70:400']],
  ['meaningless', ['70:500', '70:400', '70:600', '70']],
])('where birth times are "%s", the stored 70:500 is %j', (births, same) => {
  const found = [
    '70:500',
    '70:400',
    '70:600',
    '71:500',
    '71:400',
    ...(births === 'meaningless' ? ['70'] : []),
  ];
  expect(found.filter((now) => isSameFolder('70:500', now, births))).toEqual(same);
});

test('an older volume that is mounted at the same path is another folder', () => {
  expect(isSameFolder('2:500', '2:400', 'move back')).toBe(false);
});
