import { linkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, tempFolder, writeFiles } from '../../../../test/support/folders';
import { MOST_ENTRIES } from './globs';
import { doubtsAbout, sampleRepository } from './test-support';

/** One command per line, or several between ` ¦ `. */
const list = (table: TemplateStringsArray) =>
  table.raw
    .join('')
    .trim()
    .split(/\n\s*| ¦ /);

function judge(root: string, proven: string[], unproven: string[]): void {
  test.each(proven)('proves %s', async (cmd) => expect(await doubtsAbout(cmd, root)).toEqual([]));
  test.each(unproven)('doubts %s', async (cmd) => expect(await doubtsAbout(cmd, root)).not.toEqual([]));
}

describe('everyday programs', () => {
  judge(
    sampleRepository({ '.env.example': 'KEY=\n', 'docs/说明 (1).md': '', 'app/[id]/page.ts': '' }),
    list`
      ls -1 src/ docs/ ¦ ls -R ¦ ls -d */ ¦ ls .env ¦ tree -L 2 -I node_modules ¦ du -sh src ¦ stat -c %s README.md
      cat .env.example ¦ cat 'docs/说明 (1).md' ¦ cat docs/* ¦ cat 'app/[id]/page.ts' ¦ cat src/*.[jt]s ¦ cat -n < README.md
      head -20 src/a.ts src/b.ts ¦ tail -n 5 -- README.md ¦ file src/* ¦ sha256sum package.json ¦ cmp src/a.ts src/b.ts
      comm -12 src/a.ts src/b.ts ¦ cut -d: -f1 README.md | tr a-z A-Z | column -t ¦ sort -t, -k2,2n README.md | uniq -c
      sed 's/a/b/g' src/a.ts ¦ sed -E 's|^[^/]*/||; /^$/d' README.md ¦ sed -n -e 1p -e '$p' README.md ¦ sed -n '/a/{p;q}' README.md
      awk '{print $1}' README.md ¦ awk -F, 'NR>=2 && NR<=9 {print NR": "$0}' README.md
      jq .env package.json ¦ jq -r --arg k test '.scripts[$k]' package.json ¦ printf '%s\n' a b ¦ date +%F ¦ which node
      command -v git ¦ basename src/a.ts .ts ¦ realpath src ¦ test -f .env && echo yes ¦ [ ! -d docs ] || ls docs
      [[ -f README.md ]] && cat README.md ¦ if [ -d src ]; then ls src; else pwd; fi ¦ (cd src && ls); cat README.md
      cd src && cat ../README.md ¦ cd src; ls ¦ { ls; pwd; } 2>/dev/null ¦ ls &>/dev/null ¦ echo no >&2 ¦ time ls
      LC_ALL=C sort README.md ¦ timeout 5 cat README.md ¦ grep -c a <<< 'a b' ¦ egrep -i 'a|b' README.md
      grep -rn --include=*.ts a . ¦ grep -r --exclude=.env --exclude-dir=.git KEY . ¦ grep -e .env -A2 README.md
      rg --hidden -g '!.git' KEY ¦ rg -u KEY ¦ rg -g '*.{ts,md}' a ¦ rg --files -uu ¦ diff -r src docs
      find src -newer README.md \( -name '*.ts' -o -empty \) -printf '%p\n'
      git diff ¦ git show ¦ git show HEAD:src/a.ts ¦ git show 1a2b3c4 --stat ¦ git log --graph --all --since='2 days ago'
      git -C src log -S a --oneline ¦ git diff -- . ':!package.json' ¦ git log HEAD@{1}..HEAD@{0} ¦ git log -- .env
      git grep -n .env -- src ¦ git tag -l 'v*' ¦ git branch --merged main ¦ git branch -vv ¦ git remote -v ¦ git stash list
      git stash show -p stash@{0} ¦ git rev-list --count HEAD ¦ git ls-files -o --exclude-standard ¦ git ls-tree -r HEAD
      git shortlog -sn HEAD ¦ git describe --tags ¦ git merge-base HEAD main ¦ git cat-file -p HEAD:README.md
      git config user.name ¦ git reflog -5 ¦ git worktree list ¦ git --version`,
    list`
      tail -f README.md ¦ tail +1f README.md ¦ sort -o x README.md ¦ sort -ro x ¦ sort --compress-program=sh README.md
      uniq src/*.ts ¦ uniq README.md -c ¦ tree -o x ¦ tree -Lo 1 x ¦ file -C ¦ wc --files0-from=README.md ¦ date 0101 ¦ date -s now
      ls / ¦ ls ~ ¦ ls .. ¦ ls -LR ¦ ls .* ¦ echo ../* ¦ echo $HOME ¦ cat ~/x ¦ cat {README.md,.env} ¦ cat .{e,f}nv ¦ cat .en[v]
      cat .en{u..w} ¦ cat $'\x2eenv' ¦ cat .ENV ¦ cat .git/config ¦ cat /proc/self/environ ¦ cat < .env ¦ cat <<< "$HOME"
      head README.md -n .env ¦ echo "$(< .env)" ¦ ls >&x ¦ ls >| x ¦ ls 3>&1 ¦ ls {PATH}>/dev/null ¦ { ls; } > x ¦ > x
      echo a 1< README.md > /dev/stdout ¦ printf -v PATH . ¦ printf %n PATH ¦ test -v 'a[$(id)]' ¦ [[ 1 -eq x ]] ¦ ((x))
      x=1; echo $((x)) ¦ for PATH in .; do ls; done ¦ IFS=a; ls ¦ export A=1 ¦ LD_PRELOAD=x ls ¦ coproc ls ¦ /bin/ls
      cd ¦ cd - ¦ cd src || cat ../x ¦ cd src | cat ../x ¦ cd src & cat ../x ¦ ! cd src && cat ../x ¦ (cd src); cat ../x
      cd src && for d in a b; do cd ..; done ¦ cd .git && cat config ¦ timeout 5 git diff ¦ time -o x ls ¦ env ¦ nohup ls
      sed 's/a/b/w x' README.md ¦ sed 's/a/id/e' README.md ¦ sed 'r .env' README.md ¦ sed -f x README.md ¦ sed -ni p README.md
      sed 's/[/]/p/w x/' README.md ¦ sed -e p -e 'W x' README.md ¦ sed p .env ¦ sed src/* ¦ sed --in-place p README.md
      awk '{print > "x"}' ¦ awk 'BEGIN{system("id")}' ¦ awk '{print | "sh"}' ¦ awk 'BEGIN{getline < ".env"}' ¦ awk -f x
      jq -n '$ENV' ¦ jq -n '"\(env)"' ¦ jq -n 'import "a" as $a; $a' ¦ jq --rawfile a .env -n '$a' ¦ jq -R . .env
      grep -r KEY ¦ grep -r KEY . ¦ grep -d recurse KEY . ¦ grep -f .env README.md ¦ grep -e KEY .env ¦ grep .e* README.md
      grep -r --include='.e*' KEY . ¦ grep -r --exclude='*.md' --include='*.ts' KEY . ¦ diff -r . src ¦ diff .env src
      rg --hidden --no-ignore KEY ¦ rg -g '.e*' KEY ¦ rg --iglob '.ENV' KEY ¦ rg -t all -u KEY ¦ rg -z a ¦ rg -L a ¦ rg KEY .env
      rg -uu -g '#' KEY ¦ rg -g='*' KEY ¦ find -L . ¦ find / ¦ find . -exec ls {} + ¦ find . -fls x ¦ find . -files0-from .env
      git show HEAD:.env ¦ git show :.env ¦ git show :0:.env ¦ git -C src show HEAD:../.env ¦ git log -p -- .env ¦ git blame .env
      git cat-file -p 1a2b3c4 ¦ git cat-file blob 1a2b3c4 ¦ git diff --no-index src docs ¦ git diff /dev/null src ¦ git diff --ext-diff
      git grep --untracked KEY ¦ git log --format=%G? ¦ git tag v1 ¦ git tag -d v1 ¦ git branch -D x ¦ git branch -v x
      git remote add a b ¦ git remote show origin ¦ git stash pop ¦ git reflog expire --all ¦ git config -l ¦ git status -v
      git -C .. status ¦ git -C .git log ¦ git --git-dir=x log ¦ git -p log ¦ git log --help ¦ git 'stash list' ¦ git fetch`,
  );
});

describe('links and odd names', () => {
  const outside = tempFolder({ 'a.txt': '', 'deep/b.txt': '' });
  const root = sampleRepository({ 'odd/-o': '', 'odd/x': '', 'lib/a.txt': '', 'hard/plain.txt': '' });
  symlinkSync(join(outside, 'deep'), join(root, 'docs/out'));
  symlinkSync('../.env', join(root, 'docs/note.md'));
  symlinkSync('README.md', join(root, 'AGENTS.md'));
  symlinkSync('README.md', join(root, '.env.local'));
  symlinkSync('loop', join(root, 'loop'));
  linkSync(join(outside, 'a.txt'), join(root, 'hard/a.txt'));
  renameSync(join(root, 'lib'), join(root, 'old'));
  symlinkSync(outside, join(root, 'lib'));
  judge(
    root,
    list`cat AGENTS.md ¦ grep -r a docs ¦ rg a docs ¦ ls docs ¦ git grep a -- src ¦ cat odd/*`,
    list`
      cat docs/note.md ¦ cat docs/*.md ¦ cat docs/out/../a.txt ¦ cat .env.local ¦ cat loop ¦ ls docs/out/ ¦ echo docs/out/*
      grep -R a docs ¦ rg a docs/out ¦ diff -r docs src ¦ cd docs/out ¦ cat hard/a.txt ¦ grep -r a hard ¦ git grep a
      cd odd && sort *`,
  );
});

describe('a guarded file that git tracks', () => {
  judge(
    sampleRepository({ 'config/prod.key': 'CANARY' }),
    list`git diff --stat ¦ git diff -- src ¦ git log -p src ¦ git show HEAD:README.md ¦ git log ¦ rg -t ts a ¦ rg a -g '!config'`,
    list`
      git diff ¦ git show ¦ git log -p ¦ git diff --stat -U1 ¦ git diff config ¦ git diff -- '*.k*' ¦ git diff src 'config/prod.ke?'
      git grep a ¦ git show -s 1a2b3c4 ¦ git show 1a2b3c4 -- src ¦ git show 1a2b3c4:a ¦ git diff HEAD:config HEAD:src
      git show 'HEAD^{/S*}' ¦ git log -p --follow src/a.ts ¦ rg a ¦ rg a -g '!**/config/**' -g '*.key'`,
  );
});

describe('other repositories', () => {
  const root = sampleRepository();
  git(root, 'init', 'vendor');
  git(root, 'init', '--bare', 'bare');
  git(root, 'remote', 'add', 'origin', 'https://user:password@example.invalid/a.git');
  judge(
    root,
    list`git remote`,
    list`cd vendor && git status ¦ git -C bare/refs log ¦ git remote -v ¦ git remote get-url origin`,
  );

  describe('around a workspace that is a subfolder', () => {
    judge(
      join(root, 'src'),
      list`git status . ¦ git log --oneline ¦ git diff -- a.ts ¦ git show HEAD:./a.ts ¦ git grep a`,
      list`git status ¦ git diff ¦ git show ¦ git show HEAD:README.md ¦ git diff -- :/ ¦ git log -p -- .. ¦ git diff ../src/a.ts .`,
    );
  });
});

describe('ignore files', () => {
  test.each([
    [{ '.gitignore': '*.pem\r\n' }, true],
    [{ '.gitignore': '/src/keys/\n' }, true],
    [{ '.gitignore': '*.pem\n!docs/*\n' }, true],
    [{ '.gitignore': '*.pem\n!a.*\n' }, false],
    [{ '.gitignore': '/keys\n' }, false],
    [{ '.gitignore': '*.pem/\n' }, false],
    [{ '.gitignore': '*.pem\n', '.ignore': '!.env\n' }, false],
    [{ '.gitignore': '*.pem\n', 'src/.git/HEAD': '' }, false],
  ])('with %j, a search is proven: %s', async (files, proven) => {
    const root = tempFolder({ '.git/HEAD': '', '.env': '', 'src/keys/a.pem': '', ...files });
    expect((await doubtsAbout('rg KEY', root)).length === 0).toBe(proven);
  });

  test('G8: an ignored folder is never entered, and a search that is too large to check is doubted', async () => {
    const root = sampleRepository();
    writeFiles(
      root,
      Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`node_modules/${at}.js`, ''])),
    );
    const asked: string[] = [];
    expect(await doubtsAbout('rg a', root, { isGuarded: (path) => asked.push(path) < 0 })).toEqual([]);
    expect(asked.filter((path) => path.includes('node_modules'))).toEqual([]);
    const again = ' node_modules'.repeat(MOST_ENTRIES / 1000);
    expect(await doubtsAbout(`rg -t ts a${again}`, root)).toEqual([
      expect.stringContaining(`${MOST_ENTRIES}`),
    ]);
  });
});

test('a program must be installed, unless it is a builtin', async () => {
  const bare = { isInstalled: () => false };
  expect(await doubtsAbout('echo a; ls', tempFolder(), bare)).toEqual([
    'ls is not installed outside the workspace.',
  ]);
});

test('paths are read from where the client runs the command', async () => {
  const root = sampleRepository();
  expect(await doubtsAbout('cat ../README.md', root, { cwd: join(root, 'src') })).toEqual([]);
  expect(await doubtsAbout('ls', root, { cwd: tempFolder() })).toEqual(['It runs outside the workspace.']);
});
