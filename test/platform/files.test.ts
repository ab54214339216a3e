import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inFolder, inParent } from '../../main/platform/anchored.ts';
import { locateFolder } from '../../main/platform/folder-identity.ts';
import { assertStorable, below, joinAsWritten, resolvePath } from '../../main/platform/paths.ts';
import { moveEntry, putFile, putFolder, putLink, removeEntry } from '../../main/platform/restore.ts';
import { NEW_FILE_MODE, readSnapshot, removeFile, replaceFile } from '../../main/platform/snapshots.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { linkFolder, onWindows, underWine } from './system.ts';

const file = (text, mode = NEW_FILE_MODE) => ({ bytes: Buffer.from(text), mode });
const failing = (code) => expect.objectContaining({ code });
const workspaceWith = (files) => locateFolder(tempFolder(files));

test('a file is made, replaced and removed, and nothing is left beside it', () => {
  const workspace = workspaceWith({});
  const path = 'my 文件/deep/a.txt';
  replaceFile(workspace, path, undefined, file('one\r\n'), 't');
  expect(readSnapshot(workspace, path)).toMatchObject(file('one\r\n'));
  replaceFile(workspace, path, file('one\r\n'), file('two'), 't');
  expect(readText(workspace.root, path)).toBe('two');
  removeFile(workspace, path, file('two'));
  expect(inFolder(workspace, 'my 文件/deep', (folder) => fs.readdirSync(folder.at('.')))).toEqual([]);
});

test('G2 a file that is not as it was expected stays as it is', () => {
  const workspace = workspaceWith({ a: 'theirs' });
  expect(() => replaceFile(workspace, 'a', file('mine'), file('new'), 't')).toThrow(failing('FILE_CHANGED'));
  expect(() => replaceFile(workspace, 'a', undefined, file('new'), 't')).toThrow(failing('ALREADY_EXISTS'));
  expect([fs.readdirSync(workspace.root), readText(workspace.root, 'a')]).toEqual([['a'], 'theirs']);
});

test('a path of over 260 characters works', () => {
  const workspace = workspaceWith({});
  const path = `${'d'.repeat(100)}/`.repeat(3) + 'a';
  replaceFile(workspace, path, undefined, file('deep'), 't');
  expect(readSnapshot(workspace, path).bytes.toString()).toBe('deep');
});

test.each([
  ['missing', 'NOT_FOUND'],
  ['missing/a', 'NOT_FOUND'],
  ['d/a/b', 'NOT_A_FOLDER'],
  ['d', 'NOT_A_FILE'],
  ['../a', 'OUTSIDE_WORKSPACE'],
  ['twin', 'HARD_LINKED'],
])('reading %s for a change is refused as %s', (path, code) => {
  const workspace = workspaceWith({ 'd/a': '' });
  fs.linkSync(join(workspace.root, 'd/a'), join(workspace.root, 'twin'));
  expect(() => readSnapshot(workspace, path)).toThrow(failing(code));
});

test('G9 folders, moves and read-only files, such as git has, are put back', () => {
  const workspace = workspaceWith({});
  putFolder(workspace, 'a/empty', 0o755);
  putFile(workspace, 'objects/one', [Buffer.from('first')], { mode: 0o444 }, 't');
  putFile(workspace, 'objects/one', [Buffer.from('second')], { mode: 0o444 }, 't');
  moveEntry(workspace, 'objects', 'a/moved');
  expect(readSnapshot(workspace, 'a/moved/one')).toMatchObject(file('second', 0o444));
  for (const path of ['a/moved/one', 'a/moved', 'a/empty']) removeEntry(workspace, path);
  expect(fs.readdirSync(join(workspace.root, 'a'))).toEqual([]);
});

test('another folder at the same path is not the workspace', () => {
  const workspace = locateFolder(join(tempFolder({ 'ws/a': '' }), 'ws'));
  fs.renameSync(workspace.root, `${workspace.root}-old`);
  fs.mkdirSync(workspace.root);
  expect(() => readSnapshot(workspace, 'a')).toThrow(failing('WORKSPACE_UNTRUSTED'));
});

if (process.platform !== 'darwin')
  test('an open folder cannot be swapped for another', () => {
    const workspace = workspaceWith({ 'd/a': 'held', 'other/a': 'other' });
    const at = (name) => join(workspace.root, name);
    const read = inParent(workspace, 'd/a', (folder, name) => {
      const swap = () => [fs.renameSync(at('d'), at('gone')), fs.renameSync(at('other'), at('d'))];
      // Windows refuses the swap, and on Linux it changes nothing.
      if (onWindows) expect(swap).toThrow(failing('EBUSY'));
      else swap();
      return fs.readFileSync(folder.at(name), 'utf8');
    });
    expect(read).toBe('held');
  });

test('paths are told from a root with slashes, and joined to it as the system writes them', () => {
  const { root } = workspaceWith({ 'src/a.ts': '' });
  const absolute = join(root, 'src', 'a.ts');
  expect([resolvePath(root, 'src/../src/a.ts'), joinAsWritten(root, 'src/a.ts')]).toEqual([
    absolute,
    absolute,
  ]);
  expect([absolute, root, `${root} 2`].map((path) => below(root, path))).toEqual([
    'src/a.ts',
    '.',
    undefined,
  ]);
  const inRepository = ['../.git/refs/main', '../.git', '.git/HEAD', '../.github'];
  expect(inRepository.map((path) => below('../.git', path))).toEqual([
    'refs/main',
    '.',
    undefined,
    undefined,
  ]);
});

if (!underWine)
  describe('a link to a folder', () => {
    test('is judged by where it leads, and is never followed', () => {
      const [workspace, outside] = [workspaceWith({}), workspaceWith({ a: 'outside' })];
      linkFolder(outside.root, join(workspace.root, 'link'));
      expect(resolvePath(workspace.root, 'link/a')).toBe(join(outside.root, 'a'));
      expect(() => readSnapshot(workspace, 'link/a')).toThrow(/not a folder|symbolic link/);
      expect(() => readSnapshot(workspace, 'link')).toThrow(/symbolic link/);
      expect(() => replaceFile(workspace, 'link/new', undefined, file(''), 't')).toThrow();
      expect(fs.readdirSync(outside.root)).toEqual(['a']);
    });

    test('G9 is put back, replaced and removed as a link', () => {
      const workspace = workspaceWith({ 'one/a': '1', 'two/a': '2' });
      for (const name of ['one', 'two']) putLink(workspace, 'link', join(workspace.root, name), 't');
      expect(readText(workspace.root, 'link/a')).toBe('2');
      removeEntry(workspace, 'link');
      expect(fs.readdirSync(workspace.root, { recursive: true })).toHaveLength(4);
    });
  });

if (onWindows)
  describe('on Windows', () => {
    test('a path is judged under the names that the disk has', () => {
      const { root } = workspaceWith({ 'Src/Main.ts': '' });
      for (const written of [
        'src\\MAIN.TS',
        'SRC./main.ts::$DATA',
        `\\\\?\\${root.toLowerCase()}\\src\\main.ts`,
      ])
        expect(resolvePath(root, written)).toBe(join(root, 'Src', 'Main.ts'));
      const shortName = underWine ? 'PROG~FBU' : 'PROGRA~1';
      expect(resolvePath(root, `C:\\${shortName}\\new`)).toBe('C:\\Program Files\\new');
    });

    test.each(['a.txt:hidden', 'notes: today.md', 'a.', 'd /a', 'src/nul.txt', 'what?', 'CONOUT$'])(
      '%s is no name for a file',
      (path) => expect(() => assertStorable(path)).toThrow(failing('INVALID_PARAMS')),
    );
  });
