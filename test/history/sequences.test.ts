import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { REINS } from '../../main/core/gate/runner.ts';
import { createIntent } from '../../shared/intent.ts';
import { git, gitRepo, readText, writeFiles } from '../support/folders.ts';
import { startWork, stateOf } from './work.ts';

const LINES = 40;
const SHARED = Array.from({ length: LINES }, (_, n) => `line ${n}\r\n`).join('');

const path = fc.constantFrom('a', 'b', 'dir', 'dir/c', 'dir/deep/d', '文 档', 'ignored.log', 'dist/out');
const branch = fc.constantFrom('one', 'one/two', 'spare');
/** The agent changes the odd lines of the shared file, and the person the even ones. */
const oddLine = fc.integer({ min: 0, max: LINES / 2 - 1 }).map((n) => 2 * n + 2);
const command = fc.oneof(
  fc
    .tuple(path, fc.nat(99))
    .map(([p, n]) => `mkdir -p "$(dirname '${p}')"; printf '${n}\\r\\n\\0' >> '${p}'`),
  path.map((p) => `rm -rf '${p}'`),
  path.map((p) => `rm -rf '${p}'; mkdir -p '${p}/empty'`),
  fc.tuple(path, path).map(([from, to]) => `mv '${from}' '${to}'`),
  path.map((p) => `rm -rf '${p}'; ln -s nowhere '${p}'`),
  fc.tuple(path, fc.constantFrom(700, 750, 777)).map(([p, mode]) => `chmod ${mode} '${p}'`),
  oddLine.map((line) => `sed -i '${line}s/^/agent /' shared`),
  branch.map((name) => `git switch -c ${name} || git switch ${name}`),
  branch.map((name) => `git branch -D ${name}`),
  fc.constantFrom(
    'git add -A',
    'git add -A; git commit -m Work',
    'git commit --amend --allow-empty -m Amended; git tag -fa v1 -m Tag',
    'git reset --hard HEAD~1',
    'git clean -fdx',
    'git stash -u',
    'git stash drop',
    'git checkout --detach',
    'git reflog expire --expire=now --all; git gc --prune=now',
  ),
);
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ by: fc.constantFrom('reins', 'client', 'client'), command }) },
  {
    weight: 2,
    arbitrary: fc.record({ by: fc.constantFrom('reins', 'client'), write: path, content: fc.string() }),
  },
  {
    weight: 3,
    arbitrary: fc.record({
      by: fc.constant('person'),
      does: fc.constantFrom('save', 'save', 'create', 'status', 'gc'),
    }),
  },
);

function project() {
  const root = gitRepo({ shared: SHARED, a: 'a', 'dir/c': 'c', '.gitignore': '*.log\ndist\n' });
  git(root, 'commit', '--allow-empty', '--message', 'Second');
  git(root, 'branch', 'spare', git(root, 'commit-tree', 'HEAD^{tree}', '-m', 'Only here'));
  writeFiles(root, { a: 'stashed' });
  git(root, 'stash');
  writeFiles(root, { b: 'staged', 'ignored.log': 'log', 'dist/out': 'built' });
  git(root, 'add', 'b');
  return root;
}

test("G9 after any mix of both runners' work and a person's saves, a rollback leaves every byte, mode and ref right", async () => {
  const sequence = fc.array(step, { minLength: 14, maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(sequence, fc.nat(13), async (steps, middle) => {
      const workspace = project();
      const { plane, person, clock, ownShell, ownTool } = await startWork({ workspace });
      const { session } = await ownShell('true > a.log');
      const byReins = (action, params) =>
        plane.gate.submit({
          intent: createIntent(action, params),
          session: plane.sessions.get(session),
          runner: REINS,
        }).ended;
      /** The moments to roll back to, each with the state that it should give. */
      const moments = [];

      for (const [at, { by, command, write, content, does }] of steps.entries()) {
        if (at === 0 || at === middle) {
          clock.jump(10);
          moments.unshift({ since: clock.now(), expected: stateOf(workspace) });
        }
        const line = `${command} # ${at}`;
        if (command) await (by === 'reins' ? byReins('tool/exec/shell', { cmd: line }) : ownShell(line));
        else if (write && by === 'reins') await byReins('tool/file/write', { path: write, content });
        else if (write)
          await ownTool('Write', { file_path: `own/${write.replaceAll('/', '-')}`, content }, () =>
            writeFiles(workspace, { [`own/${write.replaceAll('/', '-')}`]: content }),
          );
        else if (does === 'status') git(workspace, 'status');
        else if (does === 'gc') git(workspace, 'gc', '--prune=now');
        else if (does === 'create') {
          writeFiles(workspace, { [`mine-${at}`]: 'mine' });
          for (const { expected } of moments)
            expected.tree[`mine-${at}`] = stateOf(workspace).tree[`mine-${at}`];
        } else if (existsSync(join(workspace, 'shared'))) {
          const save = (text) => text.replace(`line ${2 * at}\r`, `mine ${at}\r`);
          writeFiles(workspace, { shared: save(readText(workspace, 'shared')) });
          for (const { expected } of moments) expected.tree.shared = save(expected.tree.shared);
        }
      }

      const end = stateOf(workspace);
      const rollbacks = [];
      for (const { since, expected } of moments) {
        rollbacks.unshift(await person.api('rollback', { session, since }));
        expect(stateOf(workspace)).toEqual(expected);
      }
      for (const { trace, files } of rollbacks) if (files > 0) await person.api('rollback', { trace });
      expect(stateOf(workspace)).toEqual(end);
      await plane.close();
    }),
    { numRuns: Number(process.env.SEQUENCES ?? 4), endOnFailure: true },
  );
});
