import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { gitRepo, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

test('G9 in auto, a command that discards work asks exactly when it would reach what history does not hold', async () => {
  const workspace = gitRepo({ 'src/a.ts': '1', 'model.bin': '', '.gitignore': 'build/\nsmall/\n' });
  writeFiles(workspace, { 'build/local.db': '', 'small/x': '1', 'notes.md': 'untracked' });
  for (const path of ['build/local.db', 'model.bin']) truncateSync(join(workspace, path), 33 * MiB);
  const policy = 'rules: [{ effect: allow, action: tool/exec/shell }]';
  const { plane, agent, person } = await startReins({ workspace, mode: 'auto', policy });
  await agent.call('list_files');
  const session = plane.sessions.get((await person.traces())[0].session_id);
  const verdictOf = async (cmd) =>
    (await plane.judge.tryUri(`ponytail://tool/exec/shell?cmd=${encodeURIComponent(cmd)}`, session)).verdict;

  for (const [cmd, lost] of [
    ['rm -rf .git', /the repository itself/],
    ['rm -rf build', /build\/ .*dependency or build folder/],
    ['rm build/local.db', /build\//],
    ['cd src && timeout 5 rm -r ../model.bin', /model.bin .*over 32 MiB/],
    ['rm -rf *', /build\//],
    ['ls | xargs rm -rf', /build\//],
    ['find . -mindepth 1 -delete', /\.git.*build/],
    ['git clean -fdx', /build\//],
    ['git -C . clean -fdX', /build\//],
    ['git reset --hard HEAD', /model.bin/],
    ['git checkout -- .', /model.bin/],
  ])
    expect(await verdictOf(cmd), cmd).toMatchObject({ effect: 'ask', reason: expect.stringMatching(lost) });

  for (const cmd of [
    'rm -rf src small notes.md',
    'git clean -fd',
    'git clean -fdx small',
    'git clean -fdx -e build',
    'git clean -ndx',
    'git reset --soft HEAD',
    'git restore src/a.ts',
    'git stash drop',
    'git branch -D other',
    'find . -name "*.tmp" -delete',
  ])
    expect(await verdictOf(cmd), cmd).toMatchObject({ effect: 'allow' });

  expect((await agent.call('run_shell', { command: 'git clean -fdx' })).status).toBe('pending_approval');
  expect(JSON.stringify(await person.card())).toContain('history does not hold it');
});
