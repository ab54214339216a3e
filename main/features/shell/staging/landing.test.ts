import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readText, tempFolder } from '../../../../test/support/folders.ts';
import { statsOf } from '../../../platform/file-probes.ts';
import { apply, land, resume } from './landing.ts';
import { Clash } from './reconcile.ts';
import { changesIn, stageFolder } from './staged-folder.ts';
import { stateOf, walk } from './tree.ts';

const edits = fc.array(
  fc.record({
    path: fc.constantFrom('a', 'b', 'a/a', 'a/b', 'a/a/a', 'b/a'),
    to: fc.constantFrom('one', 'two', 'program', 'link', 'folder', 'nothing'),
  }),
  { maxLength: 6 },
);

function edit(root: string, { path, to }): void {
  const [at, parents] = [
    join(root, path),
    [dirname(dirname(path)), dirname(path)].map((name) => join(root, name)),
  ];
  for (const folder of parents) if (!statsOf(folder)?.isDirectory()) rmSync(folder, { force: true });
  mkdirSync(dirname(at), { recursive: true });
  rmSync(at, { recursive: true, force: true });
  if (to === 'link') symlinkSync('elsewhere', at);
  else if (to === 'folder') mkdirSync(at);
  else if (to !== 'nothing') writeFileSync(at, to);
  if (to === 'program') chmodSync(at, 0o755);
}

async function stateIn(root: string) {
  const states = {};
  await walk(root, (name) => (states[name] = stateOf(join(root, name))));
  return states;
}

async function staged(before, during) {
  const [real, copy] = [tempFolder(), tempFolder()];
  for (const one of before) edit(real, one);
  const folder = await stageFolder({ kind: 'settings', real, copy }, () => true);
  for (const one of during) edit(copy, one);
  return { real, copy, changes: (await changesIn(folder)).changes };
}

test('whatever was done to a copy lands exactly, and repeating the landing changes nothing', () =>
  fc.assert(
    fc.asyncProperty(edits, edits, async (before, during) => {
      const { real, copy, changes } = await staged(before, during);
      await land({ git: changes, others: [] });
      expect(await stateIn(real)).toEqual(await stateIn(copy));
      await resume({ git: changes, others: [] });
      expect(await stateIn(real)).toEqual(await stateIn(copy));
    }),
  ));

const BOTH = ['a', 'b'].map((path) => ({ path, to: 'two' }));

test('a landing that a crash cut short is finished, and its locks go', async () => {
  const { real, copy, changes } = await staged([], BOTH);
  apply(changes.slice(0, 1));
  writeFileSync(join(real, 'b.lock'), 'Held by Reins\n');
  await resume({ git: changes, others: [] });
  expect(await stateIn(real)).toEqual(await stateIn(copy));
});

test('nothing lands if somebody else has changed one of its files', async () => {
  const { real, changes } = await staged([{ path: 'a', to: 'one' }], BOTH);
  writeFileSync(join(real, 'b'), 'theirs');
  await expect(land({ git: changes, others: [] })).rejects.toThrow(Clash);
  expect([readText(real, 'a'), readText(real, 'b')]).toEqual(['one', 'theirs']);
});
