import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../shared/limits.ts';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

async function undoable(setup) {
  const started = await startReins({ mode: 'bypassPermissions', ...setup });
  const { agent, person } = started;
  /** Makes a call, and gives its result with the ways to undo it. */
  const act = async (tool, args) => {
    const result = await agent.call(tool, args);
    const [{ id }] = await person.traces();
    return {
      ...result,
      id,
      preview: () => person.api('undoPreview', { id }),
      undo: (...paths) => person.api('undo', { id, paths }),
    };
  };
  return { ...started, act, shell: (command) => act('run_shell', { command }) };
}
const changes = ({ effects }) => effects.files.map(({ path, change }) => `${change} ${path}`);

describe('undoing a file tool', () => {
  test('restores an edit, a creation, a deletion and a move, and is itself traced', async () => {
    const { act, workspace, person } = await undoable({ files: { a: 'old', 'run.sh': 'x' } });
    chmodSync(join(workspace, 'run.sh'), 0o755);
    const edit = await act('write_file', { path: 'a', content: 'new' });
    expect((await edit.preview()).files).toMatchObject([
      { path: 'a', undo: { patch: expect.stringContaining('+old') } },
    ]);
    await edit.undo('a');
    expect((await person.traces())[0]).toMatchObject({
      action: 'tool/file/undo',
      verdict: { by: 'person' },
      decision: { channel: 'browser' },
    });
    await (await act('write_file', { path: 'b', content: '' })).undo('b');
    await (await act('delete_file', { path: 'run.sh' })).undo('run.sh');
    await (await act('move_file', { from: 'run.sh', to: 'c' })).undo('run.sh', 'c');
    expect([readdirSync(workspace), readText(workspace, 'a')]).toEqual([['.git', 'a', 'run.sh'], 'old']);
    expect(statSync(join(workspace, 'run.sh')).mode & 0o777).toBe(0o755);
  });

  test('is refused once the file has changed, and G1 to any agent', async () => {
    const { act, agent, workspace } = await undoable({ files: { a: 'old' } });
    const edit = await act('write_file', { path: 'a', content: 'new' });
    expect(
      (await agent.call('ponytail_invoke', { uri: `ponytail://tool/file/undo?trace=${edit.id}&paths=["a"]` }))
        .status,
    ).toBe('denied');
    writeFiles(workspace, { a: 'mine' });
    expect((await edit.preview()).files[0].obstacle).toMatch(/changed since/);
    await expect(edit.undo('a')).rejects.toMatchObject({ code: 'FILE_CHANGED' });
    expect(readText(workspace, 'a')).toBe('mine');
  });

  test('G7 G8 keeps content encrypted, for two weeks', async () => {
    const { act, dataDir, clock } = await undoable({ files: { a: 'earlier content' } });
    const edit = await act('write_file', { path: 'a', content: 'new' });
    expect(readFileSync(join(dataDir, 'undo', edit.id), 'latin1')).not.toContain('earlier');
    clock.jump(15 * DAY);
    await act('write_file', { path: 'b', content: '' });
    await expect.poll(edit.preview).toBeNull();
  });
});

describe("a command's effects", () => {
  test('are what really changed, and can be undone file by file', async () => {
    const files = {
      clean: '1',
      dirty: '1',
      reverted: '1',
      gone: '1',
      same: '1',
      '文档 a.md': '1',
      '.gitignore': '*.log\n',
    };
    const { shell, workspace } = await undoable({ files });
    writeFiles(workspace, {
      dirty: 'mine',
      reverted: 'mine',
      untracked: 'mine',
      bystander: 'mine',
      'old.log': 'mine',
    });
    const run = await shell(
      `for f in clean dirty untracked old.log new 文档*; do echo 2 > "$f"; done; printf 1 > reverted; rm gone; touch same; false`,
    );
    expect(run.status).toBe('partial_success');
    expect(changes(run)).toEqual([
      'modified clean',
      'modified dirty',
      'deleted gone',
      'created new',
      'modified old.log',
      'modified reverted',
      'modified untracked',
      'modified 文档 a.md',
    ]);

    const preview = await run.preview();
    expect([preview.by, preview.files.filter(({ obstacle }) => obstacle).map(({ path }) => path)]).toEqual([
      'command',
      ['old.log'],
    ]);
    await run.undo('clean', 'dirty', 'gone', 'new', 'reverted');
    expect(
      ['clean', 'dirty', 'gone', 'reverted', 'untracked'].map((path) => readText(workspace, path)),
    ).toEqual(['1', 'mine', '1', 'mine', '2\n']);
    expect(existsSync(join(workspace, 'new'))).toBe(false);
  });

  test('include what a checkout changed, in a subfolder too, with its line endings', async () => {
    const repository = gitRepo({ 'app/a.txt': 'one\r\n', '.gitattributes': '*.txt eol=crlf\n' });
    git(repository, 'switch', '--create', 'other');
    writeFiles(repository, { 'app/a.txt': 'two\r\n' });
    git(repository, 'commit', '--all', '--message', 'Two');
    const whole = await undoable({ workspace: repository });
    expect(changes(await whole.shell('git switch -q main'))).toEqual(['modified app/a.txt']);

    const { shell, workspace } = await undoable({ workspace: join(repository, 'app') });
    await (await shell('echo three > a.txt')).undo('a.txt');
    expect(readText(workspace, 'a.txt')).toBe('one\r\n');
  });

  test('are said to be unknown inside an ignored folder', async () => {
    const { shell } = await undoable({ files: { '.gitignore': 'dist/\n' } });
    expect((await shell('mkdir dist && touch dist/a')).effects).toEqual({
      files: [],
      complete: false,
      note: expect.stringContaining('dist/'),
    });
  });

  test('are seen outside a repository too', async () => {
    const { shell } = await undoable({ workspace: tempFolder({ a: '1', b: '1', c: '1' }) });
    expect(changes(await shell('echo 2 > a; rm b; mkdir d; touch d/e'))).toEqual([
      'modified a',
      'deleted b',
      'created d/e',
    ]);
  });
});
