import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test, vi } from 'vitest';
import { readText, tempFolder } from '../../test/support/folders.ts';
import { locateFolder } from './folder-identity.ts';
import { readSnapshot, readSnapshotIfAny, removeFile, replaceFile } from './snapshots.ts';

vi.mock('node:fs', { spy: true });

const file = (text) => ({ bytes: Buffer.from(text), mode: 0o644 });

test('a write that fails halfway leaves the file as it was, and nothing beside it', () => {
  const root = tempFolder({ a: 'original' });
  const before = readSnapshot(locateFolder(root), 'a');
  vi.mocked(fs.writeFileSync).mockImplementationOnce((descriptor, bytes) => {
    fs.writeSync(descriptor, bytes.subarray(0, 3));
    throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
  });
  expect(() => replaceFile(locateFolder(root), 'a', before, file('replacement'), 'trace')).toThrow(
    /no space/,
  );
  expect([readText(root, 'a'), fs.readdirSync(root)]).toEqual(['original', ['a']]);
});

const SWAPPER = `
  const { renameSync, rmSync } = require('node:fs');
  const { workerData: root, parentPort } = require('node:worker_threads');
  parentPort.postMessage('started');
  for (;;) {
    for (const [from, to] of [['d', 'real'], ['link', 'd'], ['d', 'link'], ['real', 'd']]) renameSync(root + '/' + from, root + '/' + to);
  }`;

test('5,000 operations never touch the outside while their folder is swapped for a link', async () => {
  const outer = tempFolder({ 'ws/d/a': 'inside', 'outside/a': 'outside' });
  const workspace = locateFolder(join(outer, 'ws'));
  fs.symlinkSync('../outside', join(outer, 'ws/link'));
  const swapper = new Worker(SWAPPER, { eval: true, workerData: workspace.root });
  await once(swapper, 'message');

  const seen = new Set();
  const created = file('new');
  for (let n = 0; n < 5000; n++) {
    try {
      const snapshot = readSnapshotIfAny(workspace, 'd/a');
      seen.add(snapshot?.bytes.toString());
      if (snapshot && n % 4 === 0) replaceFile(workspace, 'd/a', snapshot, file('inside'), 'trace');
      if (n % 4 === 1) removeFile(workspace, 'd/a', file('outside'));
      if (n % 4 === 2) replaceFile(workspace, 'd/a', file('outside'), created, 'trace');
    } catch (error) {
      seen.add(error.code);
    }
  }
  await swapper.terminate();

  // Both states of the race were really met.
  expect([...seen]).toEqual(expect.arrayContaining(['inside', 'NOT_A_FOLDER']));
  expect(seen).not.toContain('outside');
  expect([fs.readdirSync(join(outer, 'outside')), readText(outer, 'outside/a')]).toEqual([['a'], 'outside']);
});
