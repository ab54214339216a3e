import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesOf, startWork } from '../history/work.ts';
import { readText, tempFolder } from '../support/folders.ts';

// It holds on every file system, and is of most use on one that ignores letter case, as those of macOS and Windows do.
test('G9 a rename that changes only letter case works, and can be undone and redone', async () => {
  const { act, workspace, person } = await startWork({ workspace: tempFolder({ 'docs/readme.md': 'text' }) });
  const names = () => readdirSync(join(workspace, 'docs'));

  const move = await act('move_file', { from: 'docs/readme.md', to: 'docs/README.md' });
  expect([move.status, names()], move.message).toEqual(['ok', ['README.md']]);
  expect(changesOf(move.effects).sort()).toEqual(['created docs/README.md', 'deleted docs/readme.md']);
  await move.undoAll();
  expect([names(), readText(workspace, 'docs/readme.md')]).toEqual([['readme.md'], 'text']);

  const [rollback] = await person.traces();
  await person.api('rollback', { trace: rollback.id });
  expect([names(), readText(workspace, 'docs/README.md')]).toEqual([['README.md'], 'text']);

  const again = await act('move_file', { from: 'docs/README.md', to: 'docs/README.md' });
  expect([again.message, names()]).toEqual([
    'docs/README.md already exists. Choose another name.',
    ['README.md'],
  ]);
});
