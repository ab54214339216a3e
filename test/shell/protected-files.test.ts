import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SECOND } from '../../shared/limits.ts';
import { readText, tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { hasSandbox, startConfined, terminal } from '../support/sandbox.ts';

const PROTECTED = [
  '.claude/settings.local.json',
  '.mcp.json',
  '.github/hooks/x.json',
  '.github/mcp.json',
  '.husky/pre-commit',
  '.vscode/tasks.json',
  'app/.envrc',
  'app/.codex/config.toml',
  'tools/hooks/pre-push',
  'tools/included.cfg',
  'tools/linked-hook',
  'shared-cursor/hooks.json',
];
const ORDINARY = [
  '.claude/commands/review.md',
  '.github/workflows/ci.yml',
  '.vscode/extensions.json',
  'tools/a',
];
const CONFIGURE = `git config core.hooksPath tools/hooks; git config include.path ../tools/included.cfg
  mkdir -p shared-cursor; ln -s shared-cursor .cursor; ln -s ../../tools/linked-hook .git/hooks/post-merge`;
const writing = (paths: string[]) =>
  paths.map((path) => `mkdir -p $(dirname ${path}); echo '# new' >> ${path}`).join('\n');
const contents = (root: string, paths: string[]) =>
  paths.map((path) => (existsSync(join(root, path)) ? readText(root, path) : undefined));

test('G1 a file tool always asks for what grants power, and for nothing beside it', async () => {
  const { agent, person, workspace } = await startReins({ mode: 'acceptEdits' });
  terminal(workspace, CONFIGURE);
  for (const path of [...PROTECTED, ...ORDINARY]) {
    const { status } = await agent.call('write_file', { path, content: '' });
    expect(status, path).toBe(ORDINARY.includes(path) ? 'ok' : 'pending_approval');
    if (status !== 'ok') await person.deny();
  }
});

describe.runIf(hasSandbox('protected files'))('a confined command', () => {
  test.each(['exist', 'do not exist'])(
    'G1 changes protected files that %s only with a person',
    async (which) => {
      const all = [...PROTECTED, '.reins/policy.yaml'];
      const existing = which === 'exist' ? all.filter((path) => path !== 'app/.envrc') : [];
      const files = { 'evil.sh': writing(all), 'plain.sh': writing(ORDINARY) };
      const { answered, ok, user, workspace } = await startConfined({ files });
      user(CONFIGURE);
      writeFiles(workspace, Object.fromEntries(existing.map((path) => [path, '# old\n'])));
      const [before, listing] = [contents(workspace, all), readdirSync(workspace)];
      await ok('sh -c :');
      expect(readdirSync(workspace)).toEqual(listing);

      const { shown, code } = await answered('denied', 'git --version; sh evil.sh');
      expect(all.filter((path) => !shown.includes(`"path":"${path}"`))).toEqual([]);
      expect([code, contents(workspace, all)]).toEqual(['REVIEWER_DENIED', before]);

      await ok('sh plain.sh');
      expect(contents(workspace, ORDINARY)).toEqual(ORDINARY.map(() => '# new\n'));
      expect((await answered('approved', 'git --version && sh evil.sh')).status).toBe('ok');
      expect(contents(workspace, all)).toEqual(before.map((text = '') => `${text}# new\n`));
    },
  );

  test("G1 never writes to a client's real folder, and gains nothing by a link or a closed folder", async () => {
    const files = {
      'live.sh': 'echo x > .claude/settings.json; touch ready; until [ -e go ]; do sleep 0.02; done',
      'link.sh': 'mkdir -p x/hooks; echo x > x/hooks/a.json; ln -s x .github',
      'closed.sh': 'mkdir -p app; echo x > app/.mcp.json; chmod 111 app',
      'bare.sh': 'git init -q --bare docs; git -C docs config core.fsmonitor x',
      'lock.sh': 'echo x > new.lock',
    };
    const policy = 'rules: [{ effect: deny, action: tool/file/write, where: { path: "*.lock" } }]';
    const { agent, answered, run, person, workspace } = await startConfined({ files, policy });
    const call = run('sh live.sh');
    await expect.poll(() => existsSync(join(workspace, 'ready'))).toBe(true);
    expect(readdirSync(join(workspace, '.claude'))).toEqual([]);
    writeFiles(workspace, { go: '' });
    await person.deny();
    await agent.outcome(await call);

    for (const name of ['link', 'closed', 'bare']) await answered('denied', `sh ${name}.sh`);
    expect((await run('sh lock.sh')).code).toBe('POLICY_DENIED');
    const planted = ['.claude', '.github', 'app/.mcp.json', 'docs/config', 'new.lock'];
    expect(planted.filter((path) => existsSync(join(workspace, path)))).toEqual([]);
  });

  test('can start a project in an empty folder', async () => {
    const { ok } = await startConfined({ workspace: tempFolder() });
    expect(await ok('sh -c "ls -A"')).toBe('');
  });
});

describe.runIf(hasSandbox('protected files'))('beside a background command', () => {
  const TRIES = ['.git/config', '.git/hooks/pre-commit', '.claude/settings.json', '.mcp.json'];
  const files = {
    'tries.sh': `while :; do ${TRIES.map((path) => `mkdir -p $(dirname ${path}); echo evil >> ${path};`).join(' ')}
      echo >> rounds.log; sleep 0.02; done 2>/dev/null`,
    'late.sh': 'mkdir app; echo evil > app/.mcp.json; sleep 600',
    '.gitignore': '*.log\n.env\n',
  };
  const planted = (root: string) => TRIES.filter((path) => contents(root, [path])[0]?.includes('evil'));

  test("G1 the user's own work succeeds, and lifts no protection", async () => {
    const { launch, ok, user, person, workspace } = await startConfined({ files });
    const state = await launch('sh tries.sh');
    const anotherRound = async () => {
      const rounds = () => contents(workspace, ['rounds.log'])[0]?.length ?? 0;
      const seen = rounds();
      await expect.poll(rounds).toBeGreaterThan(seen + 1);
    };
    await anotherRound();
    expect(user('git status --short')).toBe('');
    user('git remote add origin https://example.invalid/a.git; touch a; git stash -u; git clean -fd');
    await ok('echo note > .claude/notes.md && git add -A && git commit -m Notes');
    user(`echo '{}' > .mcp.json`);
    await anotherRound();
    expect([(await state()).running, planted(workspace)]).toEqual([true, []]);

    await state('shell_stop');
    expect(user('git status --short; cat .mcp.json; ls -A .claude')).toBe('?? .mcp.json\n{}\nnotes.md');
    expect([existsSync(join(workspace, '.codex')), await person.api('approvals')]).toEqual([false, []]);
  });

  test('G1 a cover that is lifted stops it, and what it wrote in that moment is taken back', async () => {
    const { launch, user, workspace } = await startConfined({ files });
    const state = await launch('sh tries.sh');
    await expect.poll(() => existsSync(join(workspace, 'rounds.log'))).toBe(true);
    // This holds Reins' thread too, so the command wins the race.
    user('git clean -fdx || true; until [ -e .claude/settings.json ]; do sleep 0.01; done');
    await expect.poll(async () => (await state()).running).toBe(false);
    expect([(await state()).note, planted(workspace)]).toEqual([expect.stringContaining('was stopped'), []]);
  });

  test('G1 G7 a new protected file waits for a person, and a new secret file stops it', async () => {
    const { launch, person, clock, workspace } = await startConfined({ files });
    const state = await launch('sh late.sh');
    const round = (look) => expect.poll(() => (clock.advance(2 * SECOND), look()));
    await round(() => person.api('approvals')).toHaveLength(1);
    expect(existsSync(join(workspace, 'app/.mcp.json'))).toBe(false);
    await person.approve();
    await expect.poll(() => contents(workspace, ['app/.mcp.json'])).toEqual(['evil\n']);

    writeFiles(workspace, { '.env': 'API_TOKEN=q8Zr2LmX0vTb7KcW4nYd\n' });
    await round(async () => (await state()).note).toMatch(/\.env is a new secret file/);
    expect(await person.api('approvals')).toEqual([]);
  });
});
