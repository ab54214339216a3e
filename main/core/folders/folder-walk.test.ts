import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../test/support/folders.ts';
import { Aside } from '../../base/aside.ts';
import { atOnce } from '../../base/steps.ts';
import { FolderWalk } from './folder-walk.ts';
import { Listings } from './listings.ts';

function walkOf(root, listings = new Listings(new Aside()), reach = {}) {
  const sorted = [];
  const sort = (path, kind) => {
    sorted.push(relative(root, path));
    return { found: path.endsWith('.key') ? relative(root, path) : undefined, enters: kind === 'folder' };
  };
  const walk = new FolderWalk(listings, root, sort, reach);
  const found = (look = undefined) => atOnce(walk.all(look)).folders.flatMap((folder) => [...folder.found]);
  return { walk, listings, found, newlySorted: () => sorted.splice(0).sort() };
}

test('finds what is there now, nearest first, follows no link, and sorts each entry once', () => {
  const root = tempFolder({ 'a/b/deep.key': '', 'top.key': '', 'a/plain': '' });
  symlinkSync(join(root, 'a'), join(root, 'link'));
  const { found, newlySorted } = walkOf(root);
  expect(found()).toEqual(['top.key', 'a/b/deep.key']);
  newlySorted();

  renameSync(join(root, 'top.key'), join(root, 'a/moved.key'));
  rmSync(join(root, 'a/plain'));
  mkdirSync(join(root, 'a/plain'));
  writeFileSync(join(root, 'a/plain/new.key'), '');
  expect(found()).toEqual(['a/moved.key', 'a/b/deep.key', 'a/plain/new.key']);
  expect(newlySorted()).toEqual(['a/moved.key', 'a/plain', 'a/plain/new.key']);
});

test('says when a tree has more folders than it may walk', () => {
  const root = tempFolder({ 'a/1.key': '', 'b/2.key': '' });
  const isWhole = (mostFolders) => atOnce(walkOf(root, undefined, { mostFolders }).walk.all()).whole;
  expect([isWhole(2), isWhole(3)]).toEqual([false, true]);
});

test('two walks that share a look read each folder once', () => {
  const root = tempFolder({ 'first.key': '' });
  const [one, look] = [walkOf(root), new Map()];
  const other = walkOf(root, one.listings);
  one.found(look);
  writeFileSync(join(root, 'later.key'), '');
  expect([other.found(look), other.found()]).toEqual([['first.key'], ['first.key', 'later.key']]);
});

test("a large folder is not read again for Reins' own write, and a whole walk finds what came with it", () => {
  const names = Array.from({ length: 100 }, (_, n) => [`${n}`.padEnd(200, 'x'), '']);
  const root = tempFolder(Object.fromEntries(names));
  const { walk, listings, found } = walkOf(root);
  const glanced = () => [...atOnce(walk.glanceAt(root)).found];
  expect(glanced()).toEqual([]);
  listings.amendedBy(join(root, 'own.key'), () => {
    for (const name of ['own.key', 'same-moment.key']) writeFileSync(join(root, name), '');
  });
  expect([glanced(), found()]).toEqual([['own.key'], ['own.key', 'same-moment.key']]);
});
