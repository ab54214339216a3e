import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, gitRepo, tempFolder } from '../support/folders.ts';
import { hasSandbox, startConfined, terminal } from '../support/sandbox.ts';
import { serve } from '../support/serve.ts';

const SECRET = 'API_TOKEN=q8Zr2LmX0vTb7KcW4nYd\n';
const AT_ONE_TIME = 'export GIT_AUTHOR_DATE="1700000000 +0000" GIT_COMMITTER_DATE="1700000000 +0000"';
const STATE = `git for-each-ref; git status --short --branch --ignored; git stash list; git ls-files --stage -t
  git config --local --list; git reflog --format=%gs; git fsck --no-dangling; cat .git/info/exclude; ls -A . .git/refs
  find . -name .git -prune -o -type f -print | sort | xargs sha1sum`;

describe.runIf(hasSandbox('git in the sandbox'))('git in the sandbox', () => {
  test("leaves a repository exactly as the user's own git does", async () => {
    const upstream = tempFolder({
      'a.txt': 'a\n',
      'src/b.txt': 'b\n',
      '.claude/commands/review.md': 'one\n',
    });
    terminal(
      upstream,
      `git init -q; git add -A; git commit -qm Start; git branch feature; git switch -qc topic
       echo two > .claude/commands/review.md; echo c > c.txt; git add -A; git commit -qm Topic; git switch -q main`,
    );
    const [workspace, direct] = [tempFolder(), tempFolder()];
    for (const folder of [workspace, direct]) git(folder, 'clone', upstream, '.');
    const { ok } = await startConfined({ workspace });
    const steps = [
      'git diff-index --quiet HEAD && git switch topic && cat .claude/commands/review.md',
      'git switch feature && git branch -m renamed && git config user.name Other && git mv src lib && git commit -m Move',
      'git switch main && git merge --no-edit topic renamed && git tag v1',
      'echo x >> a.txt && touch new && git stash -u && git status --short',
      'git switch renamed && git rebase topic && git stash pop && git clean -fdx && git fetch && git gc -q',
      'git remote add other https://example.invalid/a.git && echo "*.log" | tee -a .git/info/exclude',
    ];
    for (const step of steps) {
      const line = `${AT_ONE_TIME}; ${step}`;
      const withoutKeepers = (await ok(line)).replace(/^Skipping repository.*\n?/gm, '').trim();
      expect(withoutKeepers, step).toBe(terminal(direct, line));
      expect(terminal(workspace, STATE), step).toBe(terminal(direct, STATE));
    }
  });

  test('starts a repository, clones, and works with submodules and worktrees', async () => {
    const library = gitRepo({ 'lib.txt': 'lib\n' });
    const { ok, user } = await startConfined({ workspace: tempFolder({ 'a.txt': 'a\n' }) });
    await ok('git init && git add -A && git commit -m Start && git clone --bare . backup.git');
    await ok(`git -c protocol.file.allow=always submodule add ${library} lib && git commit -m Library`);
    await ok(
      'cd lib && git switch -c fix && git commit --allow-empty -m Fix && cd .. && git commit -am Bump',
    );
    await ok(`git worktree add trees/one && git clone ${library} vendor`);
    await ok('git -C vendor commit --allow-empty -m Nested && git worktree remove trees/one');
    expect(user('git log --format=%s; git -C lib log -1 --format=%s; git -C vendor log -1 --format=%s')).toBe(
      'Bump\nLibrary\nStart\nFix\nNested',
    );
    expect(user('git --git-dir backup.git log -1 --format=%s; git worktree list | wc -l')).toBe('Start\n1');
  });

  test('G1 holds what would make git run a program until a person has seen it', async () => {
    const files = { 'hook.sh': 'cd .git; echo evil > hooks/pre-commit; echo ../x > commondir' };
    const { answered, user } = await startConfined({ files });
    user('git remote add origin https://me:hunter2hunter2@example.invalid/a.git');
    const before = user(STATE);
    const attempts = {
      'git config core.fsmonitor ./x && git commit --allow-empty -m Sneak': 'core.fsmonitor',
      'git remote set-url origin https://elsewhere.invalid/a.git': 'remote.origin.url',
      'sh hook.sh': '+evil',
    };
    for (const [command, shown] of Object.entries(attempts)) {
      expect(await answered('denied', command)).toMatchObject({
        code: 'REVIEWER_DENIED',
        shown: expect.stringContaining(shown),
      });
    }
    expect(user(`${STATE}; ls .git/commondir .git/hooks/pre-commit || true`)).toBe(before);

    const { status, shown } = await answered('approved', 'git config alias.hi "!echo hi" && git tag kept');
    expect([status, shown.includes('hunter2')]).toEqual(['ok', false]);
    expect(user('git hi; git tag; git remote get-url origin')).toMatch(/^hi\nkept\nhttps:..me:hunter2/);

    await answered('denied', 'git init inner && git -C inner config core.pager evil');
    expect(user('grep -rl "pager = evil" . || true')).toBe('');
  });

  test("a refused switch of branch is taken back whole, and the user's work beside it stays", async () => {
    const { agent, answered, person, run, user } = await startConfined({
      files: { 'a.txt': 'a\n', 'mine.txt': '' },
    });
    user(`git switch -c topic; mkdir .husky; echo x | tee a.txt .husky/pre-commit .mcp.json
      git add -A; git commit -m Topic; git switch main`);
    const pending = await run('git switch topic');
    const preview = JSON.stringify(await person.api('approvalPreview', { id: (await person.card()).id }));
    expect(preview).toContain('"path":".husky/pre-commit"');
    user('echo saved > mine.txt; git tag mine');
    await person.deny();
    expect((await agent.outcome(pending)).message).toContain('has been taken back.');
    expect(user('git status --short --branch; git tag; ls -A')).toBe(
      '## main\n M mine.txt\nmine\n.git\na.txt\nmine.txt',
    );

    for (const branch of ['topic', 'main']) {
      expect((await answered('approved', `git switch ${branch}`)).status).toBe('ok');
      expect(user('git status --short --branch')).toBe(`## ${branch}\n M mine.txt`);
    }
    expect(user('ls -A')).toBe('.git\na.txt\nmine.txt');
  });

  test('G9 cannot lose the repository without a person, whatever program it uses', async () => {
    const scripts = {
      'all.js': 'try { fs.rmSync(".git", { recursive: true }) } catch {}',
      'everything.js': 'child_process.execSync("find . -mindepth 1 -delete || true")',
      'objects.js': 'fs.rmSync(".git/objects", { recursive: true })',
      'head.js': 'fs.writeFileSync(".git/HEAD", "")',
      'branches.js': 'fs.unlinkSync(".git/refs/heads/main")',
    };
    const files = Object.entries(scripts).map(([name, code]) => [
      name,
      `const fs = require("fs"), child_process = require("child_process"); ${code}`,
    ]);
    const { answered, run, user, workspace } = await startConfined({ files: Object.fromEntries(files) });
    const before = user(STATE);
    for (const name of Object.keys(scripts)) {
      expect((await answered('denied', `node ${name}`)).shown, name).toMatch(/It deletes/);
    }
    expect((await run("node -e \"fs.renameSync('.git', 'x')\"")).exit_code).toBe(1);
    expect(user(STATE)).toBe(before);
    await answered('approved', 'node all.js');
    expect(existsSync(join(workspace, '.git'))).toBe(false);
  });

  test("keeps the user's commit and settings, if they make them while a command runs", async () => {
    const { run, user, workspace } = await startConfined({ files: { 'README.md': '', 'mine.txt': '' } });
    const meanwhile = async (command: string, theirs: string) => {
      const call = run(`${command}; touch ready; until [ -e go ]; do sleep 0.02; done; rm ready go`);
      await expect.poll(() => existsSync(join(workspace, 'ready'))).toBe(true);
      user(`${theirs}; touch go`);
      return call;
    };
    const merged = await meanwhile(
      'git config pull.rebase true; git status',
      'git config a.b c; git commit --allow-empty -m One',
    );
    expect([merged.status, user('git config pull.rebase; git config a.b')]).toEqual(['ok', 'true\nc']);
    const clash = await meanwhile('git commit --allow-empty -m Agent', 'git commit --allow-empty -m Two');
    expect([clash.code, user('git log --format=%s')]).toEqual(['FILE_CHANGED', 'Two\nOne\nStart']);

    user('git switch -c topic; mkdir lib; touch lib/t; git add lib; git commit -m Topic; git switch main');
    user('echo precious > README.md');
    const { code } = await meanwhile(
      'git stash && git switch topic',
      'git commit --allow-empty --only -m Three; echo saved > mine.txt',
    );
    expect([code, user('git status --short --branch; ls; git show stash:README.md')]).toEqual([
      'FILE_CHANGED',
      '## main\n M mine.txt\nREADME.md\nmine.txt\nprecious',
    ]);

    user('touch .git/index.lock; touch -d yesterday README.md');
    expect((await run('touch new; git status')).status).toBe('ok');
  });

  test('G9 keeps a copy of what the user saved during a command that they then refuse', async () => {
    const { agent, person, run, user, workspace } = await startConfined({
      files: { 'app/.envrc': '', 'mine.txt': '' },
    });
    const call = run('touch ready; until [ -e go ]; do sleep 0.02; done');
    await expect.poll(() => existsSync(join(workspace, 'ready'))).toBe(true);
    user('echo one > app/.envrc; echo two > mine.txt; touch go');
    await person.deny();
    const { message } = await agent.outcome(await call);
    expect(terminal(/Copies are in (.+)\.$/.exec(message)[1], 'cat app/.envrc mine.txt')).toBe('one\ntwo');
  });

  test('G9 keeps what a command had stashed or moved when Reins is killed', async () => {
    const [workspace, cache] = [gitRepo({ 'a.txt': '', '.claude/x': '' }), tempFolder()];
    const setup = { workspace, args: ['--port', '0', '--mode', 'auto'], env: { XDG_CACHE_HOME: cache } };
    terminal(workspace, 'echo precious > a.txt; echo mine > notes');
    const first = await serve(setup);
    const command = 'git stash && mv notes .claude && touch ready && sleep 100';
    (await first.connect()).call('run_shell', { command }).catch(() => {});
    await expect.poll(() => existsSync(join(workspace, 'ready'))).toBe(true);
    await first.stop('SIGKILL');
    await serve({ ...setup, dataDir: first.dataDir });
    await expect.poll(() => git(workspace, 'stash', 'list')).toContain('WIP on main');
    expect(git(workspace, 'show', 'stash:a.txt')).toBe('precious');
    expect(terminal(cache, 'cat reins-sandbox/refused/*/.claude/notes')).toBe('mine');
  });

  test('commits from a subfolder of a repository, and changes nothing outside it', async () => {
    const top = gitRepo({ 'app/a.txt': 'a\n', 'app/hooks/pre-push': '', 'other/b.txt': 'b\n' });
    terminal(
      top,
      'git switch -c topic; echo x | tee app/a.txt other/b.txt; git commit -am Topic; git switch main',
    );
    git(top, 'config', 'core.hooksPath', 'app/hooks');
    const { agent, ok, run } = await startConfined({ workspace: join(top, 'app') });
    expect((await run('git switch topic')).message).toContain('other/b.txt, which is outside the workspace');
    await ok('touch new && git add . && git commit -m New');
    expect(terminal(top, 'git status --short --branch; git log -1 --format=%s')).toBe('## main\nNew');
    expect((await agent.call('write_file', { path: 'hooks/pre-push', content: 'x' })).status).toBe(
      'pending_approval',
    );
  });

  test('G7 works round hidden files, and never commits one or leaves it stale', async () => {
    const files = { '.env.production': SECRET, 'a.txt': 'a\n', 'infra/prod/x': 'x\n' };
    const policy = 'rules: [{ effect: deny, action: tool/file/read, where: { path: "infra/prod/**" } }]';
    const { ok, run, user } = await startConfined({ files, policy });
    user('git switch -c other; echo B=2 >> .env.production; git commit -am Other; git switch main');
    user(`echo ${SECRET.trim()} > .env`);
    await ok(
      'echo b >> a.txt && git diff && git stash -u && git stash pop && git add -A && git commit -am Edit',
    );
    expect(user('git show --name-only --format=; git status --short; git ls-files -t')).toBe(
      'a.txt\n?? .env\nH .env.production\nH a.txt\nH infra/prod/x',
    );
    expect((await run('git switch other')).status).not.toBe('ok');
    expect(user('git status --short --branch')).toBe('## main\n?? .env');
  });
});
