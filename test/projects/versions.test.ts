import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Git } from '../../main/platform/git.ts';
import { Toolchain } from '../../main/platform/toolchain.ts';
import { git, gitRepo, tempFolder } from '../support/folders.ts';
import { skip, which } from '../support/needs.ts';
import { hasSandbox, startConfined } from '../support/sandbox.ts';

/** An environment in which this script stands before the real program, which it is given as `$REAL`. */
function wrapping(program: string, script: string) {
  const folder = tempFolder({
    [program]: `#!/bin/sh\nREAL=${which(program)}\n${script}\nexec "$REAL" "$@"\n`,
  });
  chmodSync(join(folder, program), 0o755);
  return { ...process.env, PATH: `${folder}${delimiter}${process.env.PATH}` };
}

const hasConfiguredHooks = () =>
  git('/', 'help', '--config').includes('hook.<friendly-name>.command') ||
  git('/', 'help', '--config').includes('hook.<name>.command') ||
  skip('the newest git', 'put git 2.54 or newer first on the PATH');

test.runIf(hasConfiguredHooks())(
  "Reins' own git runs no hook that the newest git takes from its configuration",
  async () => {
    const root = gitRepo();
    const mark = join(tempFolder(), 'ran');
    git(root, 'config', 'hook.check.command', `touch ${mark}`);
    for (const event of ['reference-transaction', 'post-index-change'])
      git(root, 'config', '--add', 'hook.check.event', event);
    const hardened = await Git.open(new Toolchain(process.env), root, process.env);
    await hardened.bytes(['update-ref', 'refs/heads/one', 'HEAD']);
    await hardened.bytes(['read-tree', 'HEAD']);
    expect(existsSync(mark)).toBe(false);
    git(root, 'update-ref', 'refs/heads/two', 'HEAD');
    expect(existsSync(mark)).toBe(true);
  },
);

describe.runIf(hasSandbox('older programs'))('older programs', () => {
  test('a git that takes no settings from its environment never runs outside the sandbox', async () => {
    const env = wrapping('git', 'unset GIT_CONFIG_COUNT');
    const { run, user, workspace } = await startConfined({ env });
    const mark = join(tempFolder(), 'ran');
    user(`git config core.fsmonitor 'touch ${mark}'`);
    await expect(Git.open(new Toolchain(env), workspace, env)).rejects.toThrow('Install git 2.31 or newer');
    await run('git status');
    expect((await run('touch a')).status).toBe('ok');
    expect((await run('git add a')).message).toContain('2.31');
    expect(existsSync(mark)).toBe(false);
  });

  test('a bubblewrap with no overlays and no --disable-userns runs git, and says that it allows no socket', async () => {
    const env = wrapping(
      'bwrap',
      'for word; do case $word in --*overlay*|--disable-userns) exit 1;; esac; done',
    );
    const { ok, run, user } = await startConfined({ env });
    await ok('git switch -c topic && touch a && git add a && git commit -m Add');
    expect(user('git log --format=%s topic')).toBe('Add\nStart');
    const { message } = await run(`node -e "net.createServer().listen('/tmp/a.sock', process.exit)"`);
    expect(message).toContain('the sandbox allows none');
  });
});
