import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync, truncateSync, watch } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MiB, MINUTE } from '../../shared/limits.ts';
import { reins } from '../support/command.ts';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { startPlane } from '../support/plane.ts';
import { serve } from '../support/serve.ts';
import { changesOf, startWork, stateOf, treeOf } from './work.ts';

describe('G9 rolling a session back', () => {
  test("keeps a person's changes, asks where they clash, tells the agent, and can be undone", async () => {
    const { act, agent, person, workspace } = await startWork({
      files: { merges: 'a\nb\nc\n', clashes: 'a\nb\nc\n' },
    });
    const { session } = await act('write_file', { path: 'merges', content: 'AGENT\nb\nc\n' });
    writeFiles(workspace, { merges: 'AGENT\nb\nmine\n' });
    await act('write_file', { path: 'merges', content: 'AGENT\nAGAIN\nmine\n' });
    await act('write_file', { path: 'clashes', content: 'AGENT\nb\nc\n' });
    await act('write_file', { path: 'new/file', content: '' });
    writeFiles(workspace, { clashes: 'mine\nb\nmine too\n', 'new/mine': '' });
    const before = treeOf(workspace);

    const changes = () => person.api('changes', { session });
    expect((await changes()).files).toMatchObject([
      { path: 'clashes', added: 1, removed: 1 },
      { path: 'merges', blocks: [{ patch: '@@ -1,3 +1,3 @@\n-a\n-b\n+AGENT\n+AGAIN\n mine' }] },
      { path: 'new/file', change: 'created' },
    ]);
    expect((await person.api('rollbackPreview', { session })).files).toMatchObject([
      { path: 'clashes', question: expect.stringMatching(/changed since/) },
      { path: 'merges', merged: true },
      { path: 'new/file', change: 'deleted' },
    ]);
    await expect(person.api('rollback', { session })).rejects.toMatchObject({ code: 'FILE_CHANGED' });
    expect(treeOf(workspace)).toEqual(before);

    const first = await person.api('rollback', { session, keep: ['clashes'] });
    expect([
      readText(workspace, 'merges'),
      readText(workspace, 'clashes'),
      readdirSync(join(workspace, 'new')),
    ]).toEqual(['a\nb\nmine\n', 'mine\nb\nmine too\n', ['mine']]);
    expect(changesOf(await changes())).toEqual(['modified clashes']);
    expect((await person.traces())[0]).toMatchObject({
      id: first.trace,
      action: 'tool/file/rollback',
      session_id: session,
      status: 'ok',
    });

    const told = await agent.client.callTool({ name: 'read_file', arguments: { path: 'merges' } });
    expect(told.content.at(-1).text).toMatch(/rolled back changes to merges, new\/file/);
    expect(await agent.call('list_files')).not.toHaveProperty('notice');

    const second = await person.api('rollback', { session, restore: ['clashes'] });
    expect(readText(workspace, 'clashes')).toBe('a\nb\nmine too\n');
    for (const { trace } of [second, first]) await person.api('rollback', { trace });
    expect([treeOf(workspace), (await changes()).files.length]).toEqual([before, 3]);
  });

  test('restores branches whose objects a person has pruned since, and asks before it drops their commit', async () => {
    const workspace = gitRepo({ a: '1\n' });
    git(workspace, 'branch', 'spare', git(workspace, 'commit-tree', 'HEAD^{tree}', '-m', 'Only here'));
    const remote = tempFolder();
    git(remote, 'init', '--bare');
    const { ownShell, person, dataDir } = await startWork({ workspace });
    const before = stateOf(workspace);
    await ownShell('git branch -D spare; git switch -c work; echo 2 >> a; ln -s a "the link"; chmod +x a');
    const { session, id } = await ownShell('git add -A; git commit -m "Add two"');
    const hash = git(workspace, 'rev-parse', 'HEAD');
    await ownShell(`git push ${remote} work`);
    git(workspace, 'gc', '--prune=now');

    expect((await person.api('changes', { session })).commits).toEqual([
      { hash, subject: 'Add two', trace: id },
    ]);
    expect(await person.traces({ filter: { text: hash.slice(0, 8) } })).toMatchObject([{ id }]);
    const { stdout: patch } = await reins(['audit', 'diff', '--session', session, '--data-dir', dataDir]);
    const copy = gitRepo({ a: '1\n' });
    execFileSync('git', ['apply'], { cwd: copy, input: patch });
    expect(treeOf(copy)).toEqual(treeOf(workspace));

    git(workspace, 'commit', '--allow-empty', '--message', 'Mine');
    const preview = await person.api('rollbackPreview', { session });
    expect(preview.files[0]).toMatchObject({
      path: '.git',
      question: expect.stringMatching(/^work has changed since/),
    });
    expect(preview.lasting).toMatchObject([{ summary: expect.stringContaining('git push') }]);
    await person.api('rollback', { session, restore: ['.git'] });
    expect(stateOf(workspace)).toEqual(before);
  });

  test("covers a client's own edits and a script's, and leaves another session's alone", async () => {
    const { ownTool, ownShell, act, person, workspace } = await startWork({ files: { a: 'one\n' } });
    const input = { file_path: 'a', old_string: 'one', new_string: 'two' };
    const edit = await ownTool('Edit', input, async () => {
      await ownShell('echo other > b', 'another window');
      // The client's formatter runs too, so the file is not what the preview showed.
      writeFiles(workspace, { a: 'two;\n' });
    });
    expect((await person.api('trace', { id: edit.id })).content.changes).toMatchObject([
      { patch: expect.stringContaining('+two;') },
    ]);
    const code = "await ponytail.invoke('ponytail://tool/file/write?path=c&content=x')";
    const script = await act('run_script', { code });
    expect(readText(workspace, 'c')).toBe('x');
    for (const { session } of [edit, script]) await person.api('rollback', { session });
    expect(Object.keys(treeOf(workspace))).toEqual(['a', 'b']);
    expect(readText(workspace, 'a')).toBe('one\n');
  });

  test('asks about what changed beside a background command, since a person may have saved it', async () => {
    const { act, person, workspace } = await startWork();
    const { session, handle } = await act('run_shell', {
      command: 'echo x > log; sleep 600',
      background: true,
    });
    await expect.poll(() => existsSync(join(workspace, 'log'))).toBe(true);
    writeFiles(workspace, { mine: 'saved' });
    await act('shell_stop', { handle });
    const question = expect.stringMatching(/in the background/);
    expect((await person.api('rollbackPreview', { session })).files).toMatchObject([
      { path: 'log', question },
      { path: 'mine', question },
    ]);
    await expect(person.api('rollback', { session })).rejects.toMatchObject({ code: 'FILE_CHANGED' });
    await person.api('rollback', { session, restore: ['log'], keep: ['mine'] });
    expect(Object.keys(treeOf(workspace))).toEqual(['README.md', 'mine']);
  });

  test('asks too about what changed during a long command, or a call that the client has not reported on', async () => {
    const { ownTool, ownShell, hook, person, workspace, clock } = await startWork();
    const { session } = await ownTool('Bash', { command: 'make' }, () => {
      clock.jump(2 * MINUTE);
      writeFiles(workspace, { first: 'mine' });
    });
    await hook('Bash', { command: 'make again' });
    writeFiles(workspace, { second: 'mine' });
    await ownShell('touch third');
    expect((await person.api('rollbackPreview', { session })).files.map(({ question }) => question)).toEqual([
      expect.stringMatching(/over a minute/),
      expect.stringMatching(/has not ended/),
      undefined,
    ]);
  });

  test.runIf(needs('a held change', { bwrap: 'bubblewrap', socat: 'socat' }))(
    'takes a refused command back, but not what a person saved while its card waited',
    async () => {
      const { agent, person, workspace, clock } = await startWork({ mode: 'auto', files: { a: 'one\n' } });
      const command = 'echo two >> a; name=.mcp; cp a "$name.json"';
      const pending = await agent.call('run_shell', { command });
      await person.card();
      // This is answered after history's look, which the card set off.
      await person.api('changes', { session: (await person.traces())[0].session_id });
      clock.jump(10 * MINUTE);
      writeFiles(workspace, { a: 'mine\none\ntwo\n', saved: 'mine' });
      await person.deny();
      expect((await agent.outcome(pending)).message).toMatch(/has been taken back\./);
      expect([readText(workspace, 'a'), Object.keys(treeOf(workspace))]).toEqual([
        'mine\none\n',
        ['a', 'saved'],
      ]);
    },
  );

  test('is finished by the next start if Reins is killed half way', async () => {
    const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`docs/${n}`, `${n}`]));
    const workspace = tempFolder(files);
    const before = treeOf(workspace);
    const server = await serve({
      workspace,
      args: ['--port', '0', '--mode', 'bypassPermissions', '--dangerously-allow-bypass'],
    });
    await (await server.connect()).call('run_shell', { command: 'find docs -type f -delete' });
    const person = await server.signIn();
    const [{ session_id: session }] = await person.traces();

    const watcher = watch(join(workspace, 'docs'), () => server.child.kill('SIGKILL'));
    await expect(person.api('rollback', { session })).rejects.toThrow();
    watcher.close();
    await server.stop();
    expect(readdirSync(join(workspace, 'docs')).length).toBeLessThan(1000);

    const next = await startPlane({ dataDir: server.dataDir });
    expect((await next.person.api('changes', { session })).files).toEqual([]);
    expect(treeOf(workspace)).toEqual(before);
    expect(next.plane.features.newsFor({ id: session, agent: {} })).toMatch(/rolled back changes to docs/);
    const [{ id, status }] = await next.person.traces();
    await next.person.api('rollback', { trace: id });
    expect([status, readdirSync(join(workspace, 'docs'))]).toEqual(['interrupted', []]);
  });

  test('moves back what history does not hold, and asks before it removes what may be the only copy', async () => {
    const large = ['film', 'data/video', 'data/dist/bundle', 'new', 'packed', 'build/cache'];
    const workspace = tempFolder({ ...Object.fromEntries(large.map((path) => [path, ''])), old: 'small' });
    for (const path of large) truncateSync(join(workspace, path), 33 * MiB);
    const { ownShell, person } = await startWork({ workspace });
    const sizes = (...paths) =>
      paths.map((path) => statSync(join(workspace, path), { throwIfNoEntry: false })?.size);

    const moved = await ownShell('mv data data2 && mv new old');
    await moved.undoAll();
    expect(sizes('data/video', 'data/dist/bundle', 'new', 'old', 'data2')).toEqual([
      ...Array(3).fill(33 * MiB),
      5,
      undefined,
    ]);
    const { trace } = await (await ownShell('mv film movie')).undoAll();
    await person.api('rollback', { trace });
    expect(sizes('film', 'movie')).toEqual([undefined, 33 * MiB]);

    for (const command of ['gzip -1 packed', 'mv build build.old']) {
      const { undoAll } = await ownShell(command);
      await expect(undoAll(), command).rejects.toThrow('may be the only copy');
    }
  });

  test('leaves nothing of a submodule or a worktree that the work added', async () => {
    const { ownShell, workspace } = await startWork();
    const before = stateOf(workspace);
    const { undoAll } = await ownShell(
      `git -c protocol.file.allow=always submodule add ${gitRepo()} sub && git worktree add linked`,
    );
    const made = () => ['modules', 'worktrees'].filter((name) => existsSync(join(workspace, '.git', name)));
    expect(made()).toHaveLength(2);
    await undoAll();
    expect([stateOf(workspace), made()]).toEqual([before, []]);
  });

  test('never removes the branch that a person has switched to', async () => {
    const { ownShell, person, workspace } = await startWork();
    const { id, undoAll } = await ownShell('git branch idea');
    git(workspace, 'switch', 'idea');
    await expect(person.api('rollback', { trace: id, paths: ['.git'] })).rejects.toThrow('is checked out');
    git(workspace, 'switch', 'main');
    await undoAll();
    expect(git(workspace, 'branch')).toBe('* main');
  });

  test('never writes through a link that has taken the place of a folder', async () => {
    const { ownShell, person, workspace } = await startWork({ files: { 'src/a': '1' } });
    const { session } = await ownShell('rm src/a');
    const elsewhere = tempFolder();
    rmSync(join(workspace, 'src'), { recursive: true });
    execFileSync('ln', ['-s', elsewhere, join(workspace, 'src')]);
    await expect(person.api('rollback', { session, paths: ['src/a'] })).rejects.toThrow(
      'src is no longer a folder',
    );
    expect(readdirSync(elsewhere)).toEqual([]);
  });
});
