import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../../../shared/limits.ts';
import { git, tempFolder, writeFiles } from '../../../../test/support/folders.ts';
import { chunksIn, chunksOf } from './chunks.ts';
import { mergeIndexes, stagedDifferently } from './git-index.ts';
import { mergeText } from './merge-text.ts';

test.each([
  ['lines side by side', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n', false],
  ['a line added after one that goes', 'a\nx\n', 'a\nx\nmine\n', 'a\n', 'a\nmine\n', false],
  ['the same change on both sides', 'a\nb\n', 'A\nb\nc\n', 'A\nb\n', 'A\nb\nc\n', false],
  ['one line changed in two ways', 'a\nb\nc\n', 'mine\nb\nC\n', 'A\nb\nc\n', 'A\nb\nC\n', true],
  ['two insertions at one place', 'a\n', 'a\nmine\n', 'a\nx\n', 'a\nx\n', true],
  ['an insertion inside lines that go', 'a\nb\nc\n', 'a\nb\nmine\nc\n', 'a\n', 'a\n', true],
  ['a line added after one that loses its ending', 'a\n', 'a\nmine\n', 'a', 'a', true],
])('merging %s', (_, base, ours, theirs, text, clash) => {
  expect(mergeText(base, ours, theirs)).toEqual({ text, clash });
});

test.each([
  ['2', 'sha1'],
  ['4', 'sha1'],
  ['3', 'sha256'],
])(
  'an index of version %s with %s is merged by what it stages, and git reads the result',
  (version, format) => {
    const root = tempFolder({
      'src/a': '1',
      'src/文档': '1',
      [`${'long/'.repeat(40)}name`]: '1',
      mine: '1',
      z: '1',
    });
    git(root, 'init', `--object-format=${format}`);
    const stage = (...args) => {
      git(root, 'add', ...args);
      git(root, 'update-index', '--index-version', version);
      return readFileSync(join(root, '.git/index'));
    };
    const theirs = stage('src', 'long', 'z');
    const expected = git(root, 'ls-files', '--stage');
    writeFiles(root, { 'src/文档': '2', added: '' });
    const base = stage('src', 'added');
    const ours = stage('--intent-to-add', 'mine');
    expect(stagedDifferently(theirs, base)).toEqual(['src/文档', 'added']);

    writeFileSync(join(root, '.git/index'), mergeIndexes(base, ours, theirs));
    expect(git(root, 'ls-files', '--stage', ':!mine')).toBe(expected);
    expect(git(root, 'status', '--short', 'mine')).toBe('A mine');
    git(root, 'fsck');
  },
);

test('a file is cut alike from disk and from memory, and an insertion changes only the chunks near it', () => {
  const bytes = randomBytes(5 * MiB);
  const descriptor = openSync(join(tempFolder({ file: bytes }), 'file'), 'r');
  const keys = (chunks) => [...chunks].map((chunk) => `${chunk.length} ${chunk.toString('hex', 0, 16)}`);
  const before = keys(chunksIn(descriptor, bytes.length));
  closeSync(descriptor);
  expect(before).toEqual(keys(chunksOf(bytes)));
  const after = keys(chunksOf(Buffer.concat([Buffer.from('new'), bytes])));
  expect(after.filter((key) => !before.includes(key)).length).toBeLessThan(before.length / 10);
});
