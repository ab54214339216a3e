import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../shared/limits.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

/** A workspace `ws` with neighbours, and an agent whose edits run unasked. */
async function inWorkspace(files = {}, policy?: string) {
  const inside = Object.entries({ keep: '', ...files }).map(([path, content]) => [`ws/${path}`, content]);
  const outer = tempFolder({
    ...Object.fromEntries(inside),
    'outside.txt': 'out',
    'ws-old/a.txt': 'out',
    'ws /a.txt': 'out',
  });
  const reins = await startReins({ workspace: join(outer, 'ws'), mode: 'acceptEdits', policy });
  const at = (path) => join(reins.workspace, path);
  const edit = (path, old_text, new_text, more = {}) =>
    reins.agent.call('patch_file', { path, old_text, new_text, ...more });
  return { ...reins, outer, at, edit, call: reins.agent.call };
}

describe('content', () => {
  test('a patch changes only what it names', async () => {
    const cases = [
      ['x=OLD;', 'OLD', "$& $$ $' $` $1", "x=$& $$ $' $` $1;"],
      ['OLD OLD', 'OLD', '$$100', '$$100 $$100', { replace_all: true }],
      ['a\r\nb\r\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\n'],
      ['a\r\nb\r\n', 'a\r\nb', 'a\r\nx\r\nb', 'a\r\nx\r\nb\r\n'],
      ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
      ['a\r\nb\n1%\r2%\n', 'b', 'B', 'a\r\nB\n1%\r2%\n'],
      ['a\r\nb\nc\r\n', 'a\nb\nc', 'a\nB\nc', 'a\r\nB\nc\r\n'],
      ['\uFEFFé=1', '1', '2', '\uFEFFé=2'],
      ['a\nb', 'a', 'A', 'A\nb'],
      ['a\nb\n\n', 'a', 'A', 'A\nb\n\n'],
      ['“q”\u00a0x  \nb', 'b', 'B', '“q”\u00a0x  \nB'],
      ['😀', '😀', '😁', '😁'],
    ];
    const { edit, workspace } = await inWorkspace(
      Object.fromEntries(cases.map(([before], n) => [n, before])),
    );
    for (const [n, [, from, to, after, more]] of cases.entries()) {
      expect((await edit(`${n}`, from, to, more)).status).toBe('ok');
      expect(readText(workspace, `${n}`)).toBe(after);
    }
  });

  test.each([
    [Buffer.from('n=1 // caf\xe9', 'latin1'), 'n=1', 'NOT_UTF8'],
    ['a', '', 'INVALID_PARAMS'],
    ['a a', 'a', 'AMBIGUOUS_MATCH'],
    ['aaa', 'aa', 'AMBIGUOUS_MATCH'],
    ['a', 'b', 'NO_MATCH'],
  ])('a patch of %j for %j is refused as %s', async (content, from, code) => {
    const { edit, at } = await inWorkspace({ f: content });
    expect((await edit('f', from, 'x')).code).toBe(code);
    expect(fs.readFileSync(at('f'))).toEqual(Buffer.from(content));
  });

  test('an overwrite keeps the BOM and line endings, and base64 is exact', async () => {
    const { call, workspace, at } = await inWorkspace({ f: '\uFEFFa\r\n' });
    expect((await call('read_file', { path: 'f' })).content).toBe('a\r\n');
    await call('write_file', { path: 'f', content: 'b\nc\n' });
    expect(readText(workspace, 'f')).toBe('\uFEFFb\r\nc\r\n');
    await call('write_file', { path: 'f', content: '/wAK', encoding: 'base64' });
    expect(fs.readFileSync(at('f'))).toEqual(Buffer.from([255, 0, 10]));
    expect((await call('read_file', { path: 'f', encoding: 'base64' })).content).toBe('/wAK');
    expect((await call('write_file', { path: 'f', content: 'not base64!', encoding: 'base64' })).code).toBe(
      'INVALID_PARAMS',
    );
  });

  test('a read gives whole lines and whole characters', async () => {
    const long = `${'a'.repeat(32_767)}界\n`;
    const { call } = await inWorkspace({ f: `${long}two\nthree` });
    expect(await call('read_file', { path: 'f', limit: 1 })).toMatchObject({ content: long, next_offset: 2 });
    expect((await call('read_file', { path: 'f', offset: 2 })).content).toBe('two\nthree');
    expect(await call('read_file', { path: 'f', offset: 9 })).toMatchObject({
      content: '',
      message: 'The file has only 3 lines.',
    });
  });

  test('G8 a file at the limit is handled, and one byte more is refused', async () => {
    const { call } = await inWorkspace();
    const content = '123456789abcdef\n'.repeat(LIMITS.fileBytes / 16);
    expect((await call('write_file', { path: 'f', content })).status).toBe('ok');
    expect((await call('read_file', { path: 'f' })).message).toMatch(/not the whole file/);
    expect(await call('write_file', { path: 'g', content: `${content}x` })).toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringMatching(/8 MiB/),
    });
  });
});

describe('metadata and concurrency', () => {
  test.each([0o755, 0o664, 0o600])('mode %d survives an edit and an overwrite', async (mode) => {
    const { call, edit, at } = await inWorkspace({ f: 'a' });
    fs.chmodSync(at('f'), mode);
    expect([
      (await edit('f', 'a', 'b')).status,
      (await call('write_file', { path: 'f', content: 'c' })).status,
    ]).toEqual(['ok', 'ok']);
    expect(fs.statSync(at('f')).mode & 0o777).toBe(mode);
  });

  test('a link inside stays a link, and a hard link is not changed', async () => {
    const { edit, at, workspace } = await inWorkspace({ 'AGENTS.md': 'a', h: 'a' });
    fs.symlinkSync('AGENTS.md', at('CLAUDE.md'));
    fs.linkSync(at('h'), at('h2'));
    await edit('CLAUDE.md', 'a', 'b');
    expect([fs.readlinkSync(at('CLAUDE.md')), readText(workspace, 'AGENTS.md')]).toEqual(['AGENTS.md', 'b']);
    expect((await edit('h', 'a', 'b')).code).toBe('HARD_LINKED');
  });

  test('G1 a name that APFS would fold meets the same guards, and a change of case never advises deleting', async () => {
    const policy =
      'rules: [{ effect: deny, action: tool/file/write, where: { path: "{strasse,größe}/**" } }]';
    const { call } = await inWorkspace({ 'a.md': 'a', 'A.md': 'a' }, policy);
    const write = (path) => call('write_file', { path, content: '' });
    for (const path of ['.reinſ/policy.yaml', '.g\u200cit/config'])
      expect((await write(path)).code, path).toBe('PROTECTED_PATH');
    for (const path of ['ſtrasse/a', 'ﬆraẞe/a', 'GRO\u0308SSE/a'])
      expect((await write(path)).status, path).toBe('denied');
    for (const path of ['ſecrets.json', '.claude/ſettings.json'])
      expect((await write(path)).status).toBe('pending_approval');
    expect((await call('move_file', { from: 'a.md', to: 'A.md' })).message).toBe(
      'A.md already exists. Choose another name.',
    );
  });

  test('parallel edits all land', async () => {
    const { edit, workspace } = await inWorkspace({ f: 'a\nb\nc\n' });
    await Promise.all([...'abc'].map((letter) => edit('f', letter, letter.toUpperCase())));
    expect(readText(workspace, 'f')).toBe('A\nB\nC\n');
  });

  test('unusual names are listed, read and edited as they are', async () => {
    const names = ['文档.md', 'e\u0301.txt', '10.00\u202fAM.txt', '..notes.md', 'n'.repeat(250)];
    const { call, edit, workspace } = await inWorkspace(Object.fromEntries(names.map((name) => [name, 'a'])));
    for (const path of names)
      expect((await edit(path, 'a', 'b')).effects.files).toEqual([{ path, change: 'modified' }]);
    const listed = (await call('list_files')).entries.map(({ name }) => name);
    expect(listed).toEqual([...names, 'keep'].sort());
    expect(fs.readdirSync(workspace).sort()).toEqual(listed);
  });
});

describe('paths', () => {
  test('nothing outside is read, written or created', async () => {
    const { call, at, outer } = await inWorkspace();
    fs.symlinkSync('../outside.txt', at('l'));
    fs.symlinkSync('..', at('d'));
    fs.symlinkSync('../new.txt', at('n'));
    for (const path of [
      `${outer}/ws-old/a.txt`,
      '../ws-old/a.txt',
      `${outer}/ws /a.txt`,
      'l',
      'd/sub/x',
      'n',
      'no/../../outside.txt',
    ]) {
      expect((await call('read_file', { path })).code, path).toBe('OUTSIDE_WORKSPACE');
      expect((await call('write_file', { path, content: 'x' })).code, path).toBe('OUTSIDE_WORKSPACE');
    }
    expect(fs.readdirSync(outer).sort()).toEqual(['outside.txt', 'ws', 'ws ', 'ws-old']);
    expect((await call('read_file', { path: at('keep') })).status).toBe('ok');
  });

  test('secret, control and client files are held back in any letter case', async () => {
    const { call, at } = await inWorkspace({
      '.env': 'A=1',
      '.ENV': 'A=1',
      '.env.example': 'A=',
      'k/id_rsa': '',
    });
    fs.symlinkSync('.env', at('innocent'));
    for (const path of ['.env', '.ENV', 'innocent', 'k/id_rsa'])
      expect((await call('read_file', { path })).status, path).toBe('pending_approval');
    expect((await call('patch_file', { path: '.env', old_text: 'A=2', new_text: '' })).status).toBe(
      'pending_approval',
    );
    expect((await call('read_file', { path: '.env.example' })).status).toBe('ok');
    for (const path of ['.git/config', '.GIT/config', 'sub/.git', '.Reins/policy.yaml']) {
      expect((await call('write_file', { path, content: '' })).code, path).toBe('PROTECTED_PATH');
    }
    expect((await call('write_file', { path: '.claude/settings.json', content: '{}' })).status).toBe(
      'pending_approval',
    );
  });

  test("G1 Reins' data folder is out of reach, even inside a workspace", async () => {
    const workspace = tempFolder();
    const { agent } = await startReins({ workspace, dataDir: join(workspace, 'data'), mode: 'acceptEdits' });
    expect((await agent.call('write_file', { path: 'data/policy.yaml', content: 'rules: []' })).code).toBe(
      'PROTECTED_PATH',
    );
    expect((await agent.call('list_files', { path: 'data/keys' })).code).toBe('PROTECTED_PATH');
  });

  test('a named pipe is refused at once', async () => {
    const { call, at } = await inWorkspace();
    execFileSync('mkfifo', [at('pipe')]);
    expect((await call('read_file', { path: 'pipe' })).code).toBe('NOT_A_FILE');
    expect((await call('write_file', { path: 'pipe', content: '' })).code).toBe('NOT_A_FILE');
  });

  test("another folder at the workspace's path is not trusted", async () => {
    const { call, workspace, outer } = await inWorkspace();
    fs.rmSync(workspace, { recursive: true });
    fs.renameSync(join(outer, 'ws-old'), workspace);
    expect((await call('read_file', { path: 'a.txt' })).code).toBe('WORKSPACE_UNTRUSTED');
  });
});

describe('moving, deleting and searching', () => {
  test('a move keeps the file and never replaces another', async () => {
    const { call, at, workspace } = await inWorkspace({ a: 'A', b: 'B' });
    fs.chmodSync(at('a'), 0o755);
    expect((await call('move_file', { from: 'a', to: 'b' })).code).toBe('ALREADY_EXISTS');
    expect((await call('move_file', { from: 'a', to: 'new/c' })).status).toBe('ok');
    expect([readText(workspace, 'b'), readText(workspace, 'new/c'), fs.existsSync(at('a'))]).toEqual([
      'B',
      'A',
      false,
    ]);
    expect(fs.statSync(at('new/c')).mode & 0o777).toBe(0o755);
  });

  test('a folder is not moved, deleted or replaced, and the advice says what can do that', async () => {
    const { call } = await inWorkspace({ a: 'A', 'd/b': 'B' });
    const refusals = [
      await call('move_file', { from: 'd', to: 'e' }),
      await call('move_file', { from: 'a', to: 'd' }),
      await call('delete_file', { path: 'd' }),
    ];
    for (const { message } of refusals) expect(message).toMatch(/^d is a folder.+run_shell/);
    expect((await call('read_file', { path: 'd' })).message).toBe('d is a folder. Use list_files.');
  });

  test('deleting a link never deletes its target, and a secret cannot be renamed unasked', async () => {
    const { call, at } = await inWorkspace({ a: 'A', '.env': '' });
    fs.symlinkSync('a', at('link'));
    expect((await call('delete_file', { path: 'link' })).code).toBe('NOT_A_FILE');
    expect((await call('delete_file', { path: 'a' })).effects.files).toEqual([
      { path: 'a', change: 'deleted' },
    ]);
    expect((await call('move_file', { from: '.env', to: 'plain' })).status).toBe('pending_approval');
  });

  test('a search skips secrets, denied paths, links and pipes', async () => {
    const files = {
      '文档.md': '\uFEFFone KEY\r\n',
      '.env': 'KEY',
      '.env.example': 'KEY',
      'private/a': 'KEY',
      'src/a.ts': 'x\n-key',
    };
    const { call, at, outer, dataDir } = await inWorkspace(files);
    fs.writeFileSync(
      join(dataDir, 'policy.yaml'),
      'rules: [{ effect: deny, action: tool/file/read, where: { path: private } }]',
    );
    fs.writeFileSync(join(outer, 'outside.txt'), 'KEY');
    fs.symlinkSync('../outside.txt', at('soft'));
    execFileSync('mkfifo', [at('pipe')]);
    expect((await call('search', { pattern: 'KEY$' })).matches).toEqual([
      { path: '.env.example', line: 1, text: 'KEY' },
      { path: '文档.md', line: 1, text: 'one KEY' },
    ]);
    expect((await call('search', { pattern: '-KEY', path: 'src/a.ts', ignore_case: true })).matches).toEqual([
      { path: 'src/a.ts', line: 2, text: '-key' },
    ]);
    expect((await call('search', { pattern: 'KEY', path: '.env', glob: '*' })).matches).toEqual([]);
    expect((await call('search', { pattern: '(' })).code).toBe('INVALID_PARAMS');
    expect((await call('search', { pattern: 'a', path: 'pipe' })).code).toBe('NOT_A_FILE');
    expect((await call('move_file', { from: 'private/a', to: 'public' })).code).toBe('POLICY_DENIED');
  });
});
