import { describe, expect, test } from 'vitest';
import { git, tempFolder } from '../support/folders.ts';
import { hasSandbox, startConfined, terminal } from '../support/sandbox.ts';

const AT_ONE_TIME = 'export GIT_AUTHOR_DATE="1700000000 +0000" GIT_COMMITTER_DATE="1700000000 +0000"';
const STATE = `git for-each-ref; git status --short --branch --ignored; git stash list; git ls-files --stage -t
  git config --local --list; git fsck --no-dangling 2>&1 || echo unsound; ls -A . .git | grep -v sharedindex`;
const STEPS = [
  'git fetch --unshallow',
  'git merge origin/topic',
  'echo resolved > a.txt && git commit -a --no-edit',
  'git reset --hard HEAD~1',
  'git switch topic && git rebase main',
  'echo resolved > a.txt && git add a.txt && GIT_EDITOR=true git rebase --continue',
  'git bisect start HEAD HEAD~4',
  'git bisect reset',
  'git revert --no-edit HEAD && git notes add -m Note',
  'bash tidy.sh',
  'git diff-index --quiet HEAD && git describe --always --dirty',
  'git sparse-checkout set src .vscode',
  'git sparse-checkout disable',
  'git update-index --split-index && echo more >> a.txt && git commit -qam More',
  'git switch main && git branch -D topic && git gc -q --prune=now && git repack -adq',
  'git pull --rebase; git branch -u origin/topic; git remote rename origin upstream',
];

const shallow = (origin: string, folder: string, ...options: string[]) =>
  git(folder, 'clone', '--depth=2', '--no-single-branch', ...options, `file://${origin}`, '.');
const CHECKOUTS = {
  'a shallow clone': shallow,
  'a linked worktree': (origin: string, folder: string) =>
    terminal(tempFolder(), `git clone ${origin} .; git switch --detach; git worktree add ${folder} main`),
  ...(git('/', 'help', '--config').includes('init.defaultRefFormat') && {
    'a reftable': (origin: string, folder: string) => shallow(origin, folder, '--ref-format=reftable'),
  }),
};

describe.runIf(hasSandbox('long work with git'))('long work with git', () => {
  test.each(Object.keys(CHECKOUTS))(
    "in %s asks nothing, and goes as with the user's own git",
    async (kind) => {
      const origin = tempFolder({
        'a.txt': 'a\n',
        'src/b.txt': 'b\n',
        'docs/c.txt': 'c\n',
        '.vscode/settings.json': '{}',
        'tidy.sh': 'touch new; git stash -u && git stash pop && git clean -fd',
      });
      terminal(
        origin,
        `git init; git add -A; git commit -m Start; for n in 1 2 3; do git commit --allow-empty -m $n; done
       git switch -c topic; echo topic > a.txt; git commit -am Topic
       git switch main; echo main > a.txt; git commit -am Main`,
      );
      const [workspace, direct] = [tempFolder(), tempFolder()];
      for (const folder of [workspace, direct]) CHECKOUTS[kind](origin, folder);
      const { run } = await startConfined({ workspace });
      for (const step of STEPS) {
        const line = `${AT_ONE_TIME}; ${step}`;
        const { stdout, exit_code } = await run(line);
        expect(`${stdout}${exit_code}`.trim(), step).toBe(terminal(direct, `set +e; (${line}); echo $?`));
        expect(terminal(workspace, STATE), step).toBe(terminal(direct, STATE));
      }
    },
  );
});
