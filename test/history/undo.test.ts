import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, MiB } from '../../shared/limits.ts';
import { reins } from '../support/command.ts';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { changesOf, startWork, stateOf, treeOf } from './work.ts';

const many = (count, name) => Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), '']));
const numbered = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

describe('G9 undoing a file tool', () => {
  test('restores an edit, a creation, a deletion and a move, and is itself traced', async () => {
    const { act, workspace, person, dataDir } = await startWork({ files: { a: 'old', 'run.sh': 'x' } });
    chmodSync(join(workspace, 'run.sh'), 0o755);
    const before = treeOf(workspace);
    const edit = await act('write_file', { path: 'a', content: 'new' });
    expect((await edit.preview()).files).toMatchObject([
      { path: 'a', undo: { patch: expect.stringContaining('+old') } },
    ]);
    await edit.undo('a');
    const [undoing] = await person.traces();
    expect(undoing).toMatchObject({
      action: 'tool/file/undo',
      verdict: { by: 'person' },
      decision: { channel: 'browser' },
    });
    await (await act('write_file', { path: 'b', content: '' })).undo('b');
    await (await act('delete_file', { path: 'run.sh' })).undo('run.sh');
    await (await act('move_file', { from: 'run.sh', to: 'new/folders/c' })).undo('run.sh', 'new/folders/c');
    expect(treeOf(workspace)).toEqual(before);

    expect(await person.api('changes', { trace: edit.id })).toMatchObject({
      files: [],
      undone: [{ path: 'a', by: undoing.id }],
    });
    expect((await reins(['audit', 'show', edit.id, '--data-dir', dataDir])).stdout).toContain(
      `Undone    by ${undoing.id}`,
    );
    expect((await edit.preview()).files[0].obstacle).toMatch(/already been undone/);
    await expect(edit.undo('a')).rejects.toThrow(/already been undone/);
  });

  test('is refused once the same lines have changed, and G1 to any agent', async () => {
    const { act, agent, workspace } = await startWork({ files: { a: 'old' } });
    const edit = await act('write_file', { path: 'a', content: 'new' });
    for (const uri of [`undo?trace=${edit.id}&paths=["a"]`, `rollback?session=${edit.session}`])
      expect((await agent.call('ponytail_invoke', { uri: `ponytail://tool/file/${uri}` })).status).toBe(
        'denied',
      );
    writeFiles(workspace, { a: 'mine' });
    expect((await edit.preview()).files[0].obstacle).toMatch(/changed since/);
    await expect(edit.undo('a')).rejects.toMatchObject({ code: 'FILE_CHANGED' });
    expect(readText(workspace, 'a')).toBe('mine');
  });

  test('G7 G8 keeps content encrypted, for two weeks, and no longer than its trace', async () => {
    const { act, dataDir, clock, person } = await startWork({ files: { a: 'earlier content' } });
    const edit = await act('write_file', { path: 'a', content: 'new' });
    const stored = readdirSync(dataDir).filter((name) => name.startsWith('history.db'));
    expect(stored).toContain('history.db');
    for (const name of stored) expect(readFileSync(join(dataDir, name), 'latin1')).not.toContain('earlier');
    clock.jump(15 * DAY);
    const later = await act('write_file', { path: 'b', content: '' });
    await expect.poll(edit.preview).toBeNull();
    expect(await later.preview()).not.toBeNull();

    clock.jump(2 * DAY);
    await person.api('updateSettings', { retentionDays: 1 });
    await expect.poll(later.preview).toBeNull();
  });
});

describe("G9 a command's effects", () => {
  test('are what really changed, with diffs, and can be undone file by file', async () => {
    const files = {
      clean: '1',
      dirty: '1',
      gone: '1',
      same: '1',
      '文档 a.md': '1',
      '.gitignore': '*.log\ndist/\n',
    };
    const { shell, workspace, person, dataDir } = await startWork({ files });
    writeFiles(workspace, { dirty: 'mine', untracked: 'mine', 'old.log': 'mine', 'dist/out.js': 'built' });
    const run = await shell(
      'for f in clean dirty untracked old.log new dist/out.js 文档*; do echo 2 > "$f"; done; rm gone; touch same; false',
    );
    expect([run.status, run.effects.complete]).toEqual(['partial_success', true]);
    expect(changesOf(run.effects)).toEqual([
      'modified clean',
      'modified dirty',
      'deleted gone',
      'created new',
      'modified old.log',
      'modified untracked',
      'modified 文档 a.md',
      'modified dist/out.js',
    ]);
    expect((await person.api('trace', { id: run.id })).content.changes).toHaveLength(8);
    expect((await reins(['audit', 'show', run.id, '--data-dir', dataDir])).stdout).toMatch(
      /dist\/out.js \(modified\)\n@@.*\n-built/,
    );

    expect((await run.preview()).by).toBe('command');
    await run.undo('clean', 'dirty', 'gone', 'new', 'old.log', 'dist/out.js');
    const texts = ['clean', 'dirty', 'gone', 'old.log', 'dist/out.js', 'untracked'].map((path) =>
      readText(workspace, path),
    );
    expect([texts, existsSync(join(workspace, 'new'))]).toEqual([
      ['1', 'mine', '1', 'mine', 'built', '2\n'],
      false,
    ]);
  });

  test('are undone exactly, whatever the command', async () => {
    const workspace = gitRepo({
      '.gitattributes': '* text=auto\n',
      '.gitignore': 'build/\n',
      'crlf.txt': 'one\r\ntwo\r\n',
      'site/index.html': 'old',
      'site-new/index.html': 'new',
      'data/a/b.csv': '1',
      private: 'x',
      plain: 'x',
    });
    writeFiles(workspace, { second: '2', 'build/local.db': 'rows', 'nested/file': '1' });
    git(workspace, 'add', 'second');
    git(workspace, 'commit', '--message', 'Second');
    git(workspace, 'branch', 'spare', git(workspace, 'commit-tree', 'HEAD^{tree}', '-m', 'Only here'));
    writeFiles(workspace, { plain: 'stashed' });
    git(workspace, 'stash');
    git(join(workspace, 'nested'), 'init');
    git(join(workspace, 'nested'), 'add', '.');
    git(join(workspace, 'nested'), 'commit', '--message', 'Inner');
    writeFiles(workspace, { 'crlf.txt': 'one\r\ntwo\r\n' });
    chmodSync(join(workspace, 'private'), 0o600);
    symlinkSync('plain', join(workspace, 'link'));
    const { ownShell } = await startWork({ workspace });
    const state = () => [stateOf(workspace), git(join(workspace, 'nested'), 'log', '--format=%H')];
    const before = state();

    for (const [command, listed] of [
      ['rm -rf .git', 'deleted .git'],
      ['find . -mindepth 1 -delete', 'deleted nested/.git'],
      ['git stash drop', 'modified .git'],
      ['git branch -D spare && git gc --prune=now', 'modified .git'],
      ['git reset --hard HEAD~1 && git clean -ffdx', 'deleted build/local.db'],
      ['rm -rf site && mv site-new site', 'modified site/index.html'],
      ['mv data data2', 'created data2/a/b.csv'],
      ['sed -i s/one/1/ crlf.txt; rm private', 'modified crlf.txt'],
      ['chmod 777 private; chmod 600 plain; chmod 700 data', 'modified plain'],
      ['rm -r link plain data; mkdir -p plain/x link; echo > data; ln -s .. up', 'modified data'],
      ['git init -q made && git -C made commit -q --allow-empty -m Made', 'created made/.git'],
    ]) {
      const run = await ownShell(command);
      expect([run.effects.complete, changesOf(run.effects)], command).toEqual([
        true,
        expect.arrayContaining([listed]),
      ]);
      const { files } = await run.preview();
      await run.undo(...files.map(({ path }) => path));
      expect(state(), command).toEqual(before);
    }
  });

  test('cover the repository of a subfolder and of a linked worktree, but not what another checkout commits', async () => {
    const repository = gitRepo({ 'app/a.txt': 'one\n' });
    const linked = join(tempFolder(), 'linked');
    git(repository, 'worktree', 'add', '-b', 'side', linked);
    for (const [workspace, other] of [
      [join(repository, 'app'), linked],
      [linked, repository],
    ]) {
      const { ownShell } = await startWork({ workspace });
      const [head, tree] = [git(workspace, 'rev-parse', 'HEAD'), treeOf(workspace)];
      const run = await ownShell(
        `echo x > b; git add b; git commit -m Mine; git -C ${other} commit --allow-empty -m Theirs`,
      );
      expect(run.effects.commits).toEqual([{ hash: git(workspace, 'rev-parse', 'HEAD'), subject: 'Mine' }]);
      await run.undoAll();
      expect([
        git(workspace, 'rev-parse', 'HEAD'),
        treeOf(workspace),
        git(workspace, 'status', '--short'),
      ]).toEqual([head, tree, '']);
      expect(git(other, 'log', '-1', '--format=%s')).toBe('Theirs');
    }
  });

  test('are held among many files and large ones, and what is left out is named', async () => {
    const workspace = tempFolder({
      ...many(5100, (n) => `notes/a-long-name-for-note-${n}.md`),
      ...many(2001, (n) => `node_modules/big/${n}.js`),
      'node_modules/a/b/c/d.js': '',
      'thesis.md': 'Years of work',
      'large.bin': Buffer.alloc(9 * MiB, 'ab\0'),
      'huge.bin': '',
    });
    truncateSync(join(workspace, 'huge.bin'), 33 * MiB);
    const { ownShell, person } = await startWork({ workspace });

    const removal = await ownShell('rm thesis.md large.bin; echo x > node_modules/big/7.js');
    expect(removal.effects).toMatchObject({ complete: true, left_out: ['node_modules/'] });
    await removal.undo('thesis.md', 'large.bin', 'node_modules/big/7.js');
    expect([readText(workspace, 'thesis.md'), readText(workspace, 'node_modules/big/7.js')]).toEqual([
      'Years of work',
      '',
    ]);
    expect(readFileSync(join(workspace, 'large.bin')).equals(Buffer.alloc(9 * MiB, 'ab\0'))).toBe(true);

    // The scan that follows is large enough to be shared between two threads.
    await ownShell('true > scratch');
    const wide = await ownShell(
      'cd notes && for n in $(seq 124 25 5099); do echo x > a-long-name-for-note-$n.md; done',
    );
    const [found] = await person.traces({ filter: { text: 'note-999.md' } });
    expect([found.id, wide.effects.files.length]).toEqual([wide.id, 200]);

    expect((await ownShell('rm -r node_modules/a/b/c')).effects.complete).toBe(false);
    const unheld = await ownShell('rm -r huge.bin node_modules');
    expect(unheld.effects).toMatchObject({
      complete: false,
      note: expect.stringMatching(/huge.bin.*32 MiB.*node_modules/),
    });
    await expect(unheld.undo('huge.bin')).rejects.toThrow(/does not hold/);
  });

  test('have diffs no larger than the change, on the card too', async () => {
    const { agent, person, ownShell } = await startWork({
      mode: 'manual',
      policy: 'rules: [{ effect: allow, action: tool/exec/shell }]',
      files: { a: numbered(3000) },
    });
    const content = numbered(3000, (n) => (n % 10 === 0 ? `other ${n}` : `line ${n}`));
    const { approval_id: id } = await agent.call('write_file', { path: 'a', content });
    const patch = JSON.stringify(await person.api('approvalPreview', { id }));
    expect([patch.match(/\\n\+/g).length, patch.match(/\\n-/g).length]).toEqual([300, 300]);
    await person.deny();
    const run = await ownShell("sed -i '1~10s/line/other/' a");
    expect((await person.api('changes', { trace: run.id })).files).toMatchObject([
      { added: 300, removed: 300 },
    ]);
  });

  test('G7 show no secret, to people or in the trail', async () => {
    const [known, unknown] = ['a-known-secret-value', 'only-in-the-secret-file'];
    const { ownShell, person, dataDir } = await startWork({
      workspace: tempFolder({ '.env': `API_KEY=${known}\n`, 'keys/deploy.key': unknown }),
      policy: 'rules: []',
    });
    const run = await ownShell(
      `for f in .e*; do cat "$f" > copy; rm "$f"; done; echo more >> copy; for f in keys/*; do mv "$f" moved; done`,
    );
    expect(changesOf(run.effects)).toEqual([
      'deleted .env',
      'created copy',
      'deleted keys/deploy.key',
      'created moved',
    ]);
    const shown = JSON.stringify([
      await person.api('trace', { id: run.id }),
      await person.api('changes', { session: run.session }),
      await person.api('rollbackPreview', { session: run.session }),
      await person.api('changes', { session: run.session, paths: ['moved'] }),
      await run.preview(),
      await reins(['audit', 'diff', '--session', run.session, '--data-dir', dataDir]),
    ]);
    expect(shown.match(/API_KEY=\[reins-masked/g)).toHaveLength(5);
    for (const secret of [known, unknown]) expect(shown).not.toContain(secret);
  });
});
