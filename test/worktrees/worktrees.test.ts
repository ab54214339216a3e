import { existsSync, linkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '.env\n*.log\n' };

async function opened(names = ['one', 'two'], setup = {}) {
  const reins = await startReins({ files: FILES, ...setup });
  const { agent, person, workspace } = reins;
  const { worktrees } = await reins.approved('worktree_open', { names });
  const views = await person.api('worktrees');
  const trees = worktrees.map(({ handle }, at) => ({
    handle,
    root: views[at].root,
    call: (tool, args) => agent.call(tool, { ...args, within: handle }),
    async seal(files = {}) {
      writeFiles(views[at].root, files);
      return {
        handle,
        revision: (await agent.call('worktree_finish', { within: handle, message: `Work on ${names[at]}` }))
          .revision,
      };
    },
  }));
  const state = () => [
    git(workspace, 'rev-parse', 'HEAD'),
    git(workspace, 'status', '--porcelain'),
    readText(workspace, 'a.txt'),
  ];
  const merge = (...sealed) => person.api('mergeWorktrees', { worktrees: sealed });
  /** The merge must fail for that reason, and leave the parent as it was. */
  const refuses = async (reason, ...sealed) => {
    const before = state();
    await expect(merge(...sealed)).rejects.toThrow(reason);
    expect(state()).toEqual(before);
  };
  return { ...reins, trees, merge, refuses };
}

describe('worktrees', () => {
  test("G9 a merge is among its session's changes, and can be undone", async () => {
    const { trees, merge, person, workspace } = await opened(['one']);
    const start = git(workspace, 'rev-parse', 'HEAD');
    await merge(await trees[0].seal({ 'a.txt': 'one\n' }));
    const [{ id, session_id: session }] = await person.traces();
    expect((await person.api('changes', { session })).files).toMatchObject([
      { path: '.git' },
      { path: 'a.txt' },
    ]);
    await person.api('rollback', { trace: id });
    expect([git(workspace, 'rev-parse', 'HEAD'), git(workspace, 'status', '--porcelain')]).toEqual([
      start,
      '',
    ]);
  });

  test('take edits unasked, away from the parent, and merge one after the other across a restart', async () => {
    const { trees, workspace, dataDir, person, plane } = await opened();
    const [one, two] = trees;
    expect([workspace, dataDir].some((folder) => one.root.startsWith(`${folder}/`))).toBe(false);
    expect((await one.call('write_file', { path: 'a.txt', content: 'one\n' })).status).toBe('ok');
    expect((await two.call('delete_file', { path: 'b.txt' })).status).toBe('ok');
    expect((await one.call('write_file', { path: join(workspace, 'a.txt'), content: '' })).code).toBe(
      'OUTSIDE_WORKSPACE',
    );
    expect(await person.traces({ filter: { scope: one.root, status: 'ok' } })).toMatchObject([
      { summary: 'write a.txt', session: 'coder #1 / one' },
    ]);
    const [first, second] = [await one.seal(), await two.seal({ '文档.md': 'new\n' })];
    expect([git(workspace, 'status', '--porcelain'), readText(workspace, 'a.txt')]).toEqual(['', 'a\n']);
    expect(await person.api('worktreeReview', { handle: one.handle })).toEqual({
      revision: first.revision,
      into: 'main',
      files: [
        {
          path: 'a.txt',
          change: 'modified',
          added: 1,
          removed: 1,
          blocks: [expect.objectContaining({ patch: '@@ -1,1 +1,1 @@\n-a\n+one' })],
        },
      ],
    });

    await person.api('mergeWorktrees', { worktrees: [first] });
    expect([existsSync(one.root), existsSync(two.root)]).toEqual([false, true]);
    await plane.close();
    const again = await startReins({ workspace, dataDir });
    await again.person.api('mergeWorktrees', { worktrees: [second] });
    expect([
      readText(workspace, 'a.txt'),
      readText(workspace, '文档.md'),
      existsSync(join(workspace, 'b.txt')),
    ]).toEqual(['one\n', 'new\n', false]);
    expect([
      git(workspace, 'branch'),
      git(workspace, 'status', '--porcelain'),
      git(workspace, 'log', '-1', '--format=%an'),
    ]).toEqual(['* main', '', 'Test']);
    expect((await again.agent.call('worktree_list')).worktrees.map(({ state }) => state)).toEqual([
      'merged',
      'merged',
    ]);
  });

  test('open at the HEAD that was shown, four at most', async () => {
    const { agent, person, workspace } = await opened(['a', 'b', 'c']);
    expect((await agent.call('worktree_open', { names: ['d', 'e'] })).code).toBe('LIMIT_EXCEEDED');
    const pending = await agent.call('worktree_open', { names: ['d'] });
    git(workspace, 'commit', '--allow-empty', '--message', 'Moved');
    await person.approve();
    expect((await agent.outcome(pending)).code).toBe('APPROVAL_STALE');
    const plain = await startReins({ workspace: tempFolder() });
    expect((await plain.agent.call('worktree_open', { names: ['a'] })).message).toMatch(
      /not the top of a git repository/,
    );
  });

  test("G1 cannot be merged or discarded by an agent, nor used by another, and keep the parent's rules", async () => {
    const { trees, agent, connect } = await opened(['one'], {
      policy: 'rules: [{ effect: deny, action: tool/file/write, where: { path: b.txt } }]',
    });
    const sealed = await trees[0].seal({ c: '' });
    for (const rest of [`merge?worktrees=${JSON.stringify([sealed])}`, `discard?handle=${sealed.handle}`]) {
      expect((await agent.call('ponytail_invoke', { uri: `ponytail://tool/worktree/${rest}` })).code).toBe(
        'POLICY_DENIED',
      );
    }
    expect((await (await connect('other')).call('list_files', { within: sealed.handle })).code).toBe(
      'NOT_FOUND',
    );
    expect((await trees[0].call('write_file', { path: 'b.txt', content: '' })).code).toBe('POLICY_DENIED');
  });

  test.runIf(needs('commands in a worktree', { bwrap: 'bubblewrap', socat: 'socat' }))(
    "run commands confined, with the user's branches and the parent out of reach",
    async () => {
      const { trees, workspace, person } = await opened(['one']);
      const run = (command, more) => trees[0].call('run_shell', { command, ...more });
      writeFiles(workspace, { '.env': 'PLAIN=of-the-parent' });
      expect(await run('touch made && git status --short')).toMatchObject({
        status: 'ok',
        stdout: '?? made\n',
      });
      const own = 'git stash -u && git stash pop && git add made && git commit -m Made';
      expect(await run(own)).toMatchObject({ status: 'ok' });
      await run('git branch other');
      expect((await person.deny()).reason).toContain('shares with you');
      expect((await run(`touch ${workspace}/made`)).stderr).toMatch(/read-only/i);
      expect(git(workspace, 'branch', '--list', 'other')).toBe('');
      writeFiles(trees[0].root, { 'peek.sh': `cat ${workspace}/.env` });
      expect((await run('sh peek.sh')).stdout).toBe('');
      expect((await run('touch x', { unconfined: true })).status).toBe('pending_approval');
      expect(git(workspace, 'status', '--porcelain')).toBe('');
    },
  );
});

describe('a workspace that goes on meanwhile', () => {
  const LINES = '1\n2\n3\n4\n5\n6\n';

  test('may be dirty throughout, and committing what is in the way lets the merge through', async () => {
    const workspace = gitRepo({ ...FILES, 'a.txt': LINES });
    writeFiles(workspace, { 'a.txt': `mine\n${LINES}`, 'b.txt': 'mine', 'new/c': 'mine' });
    const { trees, refuses, merge } = await opened(['one'], { workspace });
    expect(readText(trees[0].root, 'a.txt')).toBe(LINES);
    const sealed = await trees[0].seal({ 'a.txt': `${LINES}one\n` });
    await refuses(/uncommitted changes to a.txt\. Commit/, sealed);
    git(workspace, 'commit', '--message', 'Mine', 'a.txt');
    expect(await merge(sealed)).toEqual({ branch: 'main', commit: git(workspace, 'rev-parse', 'HEAD') });
    expect(['a.txt', 'b.txt', 'new/c'].map((path) => readText(workspace, path))).toEqual([
      `mine\n${LINES}one\n`,
      'mine',
      'mine',
    ]);
  });

  test('gets only the reviewed changes on another branch, once that branch has been shown', async () => {
    const workspace = gitRepo(FILES);
    git(workspace, 'branch', 'older');
    writeFiles(workspace, { 'b.txt': 'only on main' });
    git(workspace, 'commit', '--all', '--message', 'Main');
    const { trees, refuses, person } = await opened(['one'], { workspace });
    const sealed = await trees[0].seal({ 'a.txt': 'one' });
    git(workspace, 'switch', 'older');
    await refuses(/now on older/, sealed);
    const { into } = await person.api('worktreeReview', { handle: sealed.handle });
    await person.api('mergeWorktrees', { worktrees: [sealed], into });
    expect([readText(workspace, 'a.txt'), readText(workspace, 'b.txt')]).toEqual(['one', 'b\n']);
  });

  test('may merge or pick a worktree by hand, and take that back', async () => {
    const { trees, workspace, person, agent } = await opened();
    const [one, two] = [await trees[0].seal({ 'a.txt': 'one' }), await trees[1].seal({ 'b.txt': 'two' })];
    const states = async () => (await person.api('worktrees')).map(({ state }) => state);
    git(workspace, 'merge', one.revision);
    git(workspace, 'cherry-pick', two.revision);
    expect(await states()).toEqual(['merged by hand', 'merged by hand']);
    expect((await agent.call('worktree_list')).worktrees[0].state).toBe('merged by hand');
    git(workspace, 'reset', '--hard', 'HEAD~1');
    expect(await states()).toEqual(['merged by hand', 'sealed']);
  });
});

test("a worktree has its own copy of the installed packages, which lead to the worktree's own source", async () => {
  const workspace = gitRepo({ '.gitignore': 'node_modules/\ndist/\n', 'lib/index.js': 'parent' });
  writeFiles(workspace, {
    'node_modules/dep/index.js': 'dep',
    'dist/out.js': '',
    '.venv/.gitignore': '*',
    '.venv/bin/pytest': `#!${workspace}/.venv/bin/python\n# ${workspace}-other/x`,
    '.venv/lib/site-packages/own.pth': workspace,
  });
  symlinkSync('../lib', join(workspace, 'node_modules/near'));
  symlinkSync(join(workspace, 'lib'), join(workspace, 'node_modules/far'));
  const [{ root, seal }] = (await opened(['one'], { workspace })).trees;
  const { revision } = await seal({ 'lib/index.js': 'own', 'node_modules/dep/index.js': 'changed' });

  const paths = [
    'node_modules/near/index.js',
    'node_modules/far/index.js',
    '.venv/bin/pytest',
    '.venv/lib/site-packages/own.pth',
  ];
  expect(paths.map((path) => readText(root, path))).toEqual([
    'own',
    'own',
    `#!${root}/.venv/bin/python\n# ${workspace}-other/x`,
    root,
  ]);
  expect([readText(workspace, 'node_modules/dep/index.js'), existsSync(join(root, 'dist'))]).toEqual([
    'dep',
    false,
  ]);
  expect(git(workspace, 'show', '--name-only', '--format=', revision)).toBe('lib/index.js');
});

test('a worktree is sent back once, and its agent hears the comment at its next call', async () => {
  const { trees, person, agent, refuses, merge } = await opened(['one']);
  const first = await trees[0].seal({ 'a.txt': 'one' });
  const sendBack = () => person.api('sendBackWorktree', { ...first, comment: 'Add a test.' });
  await sendBack();
  await expect(sendBack()).rejects.toThrow(/sent back already/);
  await refuses(/not its sealed revision/, first);
  expect((await agent.call('list_files')).notice).toMatch(/worktree one .* back.*Add a test\./);
  const listed = await agent.call('worktree_list');
  expect([listed.notice, listed.worktrees]).toMatchObject([
    undefined,
    [{ state: 'sent back', comment: 'Add a test.' }],
  ]);
  await merge(await trees[0].seal({ 'a.test': '' }));
});

describe('a merge is refused, and leaves the parent as it was,', () => {
  test('for later changes, or another revision than the sealed one', async () => {
    const { trees, refuses, merge } = await opened(['one']);
    const first = await trees[0].seal({ 'a.txt': '1' });
    await trees[0].call('write_file', { path: 'later', content: '' });
    await refuses(/changed since it was sealed \(later\)/, first);
    const second = await trees[0].seal();
    await refuses(/not its sealed revision/, first);
    await merge(second);
  });

  test.each([
    ['a secret path', /id_rsa, which may hold secrets/, (root) => writeFiles(root, { id_rsa: '' })],
    ["Reins' rules", /controls Reins/, (root) => writeFiles(root, { '.reins/policy.yaml': 'rules: []' })],
    [
      "a hook of git's",
      /\.husky\/pre-commit, which/,
      (root) => writeFiles(root, { '.husky/pre-commit': '' }),
    ],
    ['a path that a rule denies', /deny tool\/file\/write/, (root) => writeFiles(root, { 'x.lock': '' })],
    ['a symbolic link', /is a link/, (root) => symlinkSync('..', join(root, 'up'))],
    ['a hard link', /is a hard link/, (root) => linkSync(join(root, 'a.txt'), join(root, 'twin'))],
  ])('for %s', async (_, reason, change) => {
    const { trees, refuses } = await opened(['one'], {
      policy: 'rules: [{ effect: deny, action: tool/file/write, where: { path: "*.lock" } }]',
    });
    change(trees[0].root);
    await refuses(reason, await trees[0].seal());
  });

  test('for an ignored file in the way, or a branch that cannot be moved', async () => {
    const { trees, refuses, workspace } = await opened();
    const sealed = await trees[0].seal({ 'a.txt': 'one' });
    writeFiles(workspace, { '.git/refs/heads/main.lock': '' });
    await refuses(/Nothing was merged/, sealed);
    rmSync(join(workspace, '.git/refs/heads/main.lock'));

    writeFiles(workspace, { 'mine.log': 'mine' });
    await refuses(/Nothing was merged/, await trees[1].seal({ '.gitignore': '', 'mine.log': 'theirs' }));
    expect(readText(workspace, 'mine.log')).toBe('mine');
  });

  test('for a conflict with a later commit, with a way to go on', async () => {
    const { trees, refuses, workspace } = await opened(['one']);
    const sealed = await trees[0].seal({ 'a.txt': 'one' });
    writeFiles(workspace, { 'a.txt': 'mine' });
    git(workspace, 'commit', '--all', '--message', 'Mine');
    await refuses(/conflicts with what main has now, in a.txt.*git merge reins\/one-/, sealed);
  });

  test('when a later one in the order conflicts; and only discarding removes what is not merged', async () => {
    const { trees, refuses, person, workspace } = await opened();
    await refuses(
      /two conflicts .* a.txt/,
      await trees[0].seal({ 'a.txt': 'one' }),
      await trees[1].seal({ 'a.txt': 'two' }),
    );
    expect(trees.map(({ root }) => existsSync(root))).toEqual([true, true]);
    await person.api('discardWorktree', { handle: trees[1].handle });
    expect([
      trees.map(({ root }) => existsSync(root)),
      git(workspace, 'worktree', 'list').split('\n').length,
    ]).toEqual([[true, false], 2]);
    expect((await trees[1].call('list_files')).message).toMatch(/has been discarded/);
  });
});
