import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../test/support/folders.ts';
import { below, followLinks, isFullPath, pathFrom } from './paths.ts';

test('`..` after a link leads where the kernel takes it', () => {
  const root = tempFolder({ 'deep/inner/a': '', 'deep/b': '' });
  symlinkSync('deep/inner', join(root, 'link'));
  const written = pathFrom(root, 'link/../b');
  expect(existsSync(written)).toBe(true);
  expect(followLinks(written)).toBe(join(root, 'deep', 'b'));
  expect(followLinks(pathFrom(root, 'link/new/file'))).toBe(join(root, 'deep', 'inner', 'new', 'file'));
  expect(pathFrom('/elsewhere', root)).toBe(root);
});

test('a folder that only starts with the same letters is not below the root', () => {
  expect(['/a/b', '/a/b/c', '/a/bc'].map((path) => below('/a/b', path))).toEqual(['.', 'c', undefined]);
  expect(below('/', '/a')).toBe('a');
});

test('a full path is known in the spelling of each OS', () => {
  const full = ['/a', '~/a', 'C:\\a', '\\\\server\\a'];
  expect([...full, 'a', './a', ''].filter(isFullPath)).toEqual(full);
});
