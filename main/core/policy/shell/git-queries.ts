import { flags, type Flags } from './options';

export interface GitQuery {
  flags: Flags;
  /** `paths` are revisions and pathspecs. `patterns` would create something, but for a flag in `LISTING`. */
  operands: 'paths' | 'patterns' | 'none';
  /** When it prints the content of files: always, unless a summary is asked for, or if a patch is. */
  content?: 'always' | 'by default' | 'on request';
}

const query = (table: string, operands: GitQuery['operands'], content?: GitQuery['content']): GitQuery => ({
  flags: flags(table),
  operands,
  content,
});

export const PATCH = [
  '-p',
  '-u',
  '-U',
  '-W',
  '-L',
  '-S',
  '-G',
  '--patch',
  '--unified',
  '--word-diff',
  '--color-words',
  '--function-context',
  '--check',
];
export const SUMMARY = [
  '-s',
  '--no-patch',
  '--stat',
  '--shortstat',
  '--numstat',
  '--name-only',
  '--name-status',
  '--summary',
  '--compact-summary',
  '--dirstat',
  '--raw',
  '--quiet',
];
export const LISTING = [
  '-l',
  '--list',
  '--contains',
  '--no-contains',
  '--merged',
  '--no-merged',
  '--points-at',
];
export const GLOBALS = /^(--no-pager|-P|--no-optional-locks)$/;

const DIFF = `-abpRsuwWz -CMU? -GS= --abbrev? --check --color? --color-moved? --color-words? --compact-summary
  --diff-filter= --dirstat? --exit-code --find-copies? --find-renames? --full-index --function-context --histogram
  --ignore-all-space --ignore-blank-lines --ignore-space-at-eol --ignore-space-change --minimal --name-only
  --name-status --no-color --no-ext-diff --no-patch --no-prefix --no-renames --no-textconv --numstat --patch
  --patience --quiet --raw --relative --shortstat --stat? --summary --unified? --word-diff?`;
const HISTORY = `-# -EFi -n= --abbrev-commit --after= --all --all-match --ancestry-path --author= --before= --branches?
  --cherry-pick --committer= --date= --date-order --decorate? --first-parent --format? --full-history --graph --grep=
  --invert-grep --left-right --max-count= --merges --no-decorate --no-merges --not --oneline --parents --pretty?
  --regexp-ignore-case --remotes? --reverse --since= --skip= --tags? --topo-order --until=`;
const REFS =
  '--contains? --no-contains? --merged? --no-merged? --points-at= --format= --sort= --color? --no-color';

/** The forms of git that change nothing, by subcommand. `options.ts` explains the notation. */
export const GIT_QUERIES = new Map<string, GitQuery>(
  Object.entries({
    status: query(
      '-bsz -u? --branch --ignored? --long --no-renames --porcelain? --short --show-stash --untracked-files?',
      'paths',
    ),
    diff: query(`${DIFF} --cached --staged --merge-base`, 'paths', 'by default'),
    show: query(`${DIFF} ${HISTORY}`, 'paths', 'by default'),
    log: query(`${DIFF} ${HISTORY} --follow`, 'paths', 'on request'),
    blame: query('-celnpstw -L= --date= --line-porcelain --porcelain --show-email', 'paths', 'always'),
    grep: query(
      `-# -acEFGhHiIlLnoPqvwWz -ABCem= --break --cached --color? --count --extended-regexp --files-with-matches
      --fixed-strings --heading --ignore-case --line-number --name-only --no-color --word-regexp`,
      'paths',
      'always',
    ),
    'cat-file': query('-epst', 'paths', 'always'),
    'stash list': query('-# -n= --date= --format? --oneline --pretty?', 'none'),
    'stash show': query('-p --name-only --name-status --numstat --patch --stat?', 'paths', 'on request'),
    'reflog show': query('-# -n= --all --date= --format? --oneline', 'paths'),
    reflog: query('-# -n= --all --date= --format? --oneline', 'none'),
    'worktree list': query('--porcelain', 'none'),
    branch: query(`-ailrv --all --list --remotes --show-current --verbose ${REFS}`, 'patterns'),
    tag: query(`-il -n? --list ${REFS}`, 'patterns'),
    remote: query('-v --verbose', 'none'),
    'remote get-url': query('--all --push', 'paths'),
    'rev-parse': query(
      `-q --abbrev-ref? --absolute-git-dir --git-common-dir --git-dir --is-bare-repository --is-inside-work-tree
      --is-shallow-repository --quiet --short? --show-cdup --show-prefix --show-toplevel --symbolic-full-name --verify`,
      'paths',
    ),
    'rev-list': query(`${HISTORY} --count --max-parents=`, 'paths'),
    shortlog: query(
      '-# -ens --after= --all --email --no-merges --numbered --since= --summary --until=',
      'paths',
    ),
    describe: query('--abbrev? --all --always --contains --exact-match --long --match= --tags', 'paths'),
    'merge-base': query('-a --all --fork-point --is-ancestor', 'paths'),
    'ls-files': query(
      `-cdimostuz --cached --deleted --directory --eol --error-unmatch --exclude-standard --full-name --ignored
      --modified --others --stage --unmerged`,
      'paths',
    ),
    'ls-tree': query('-dlrtz --abbrev? --long --name-only', 'paths'),
    'check-ignore': query('-qv --quiet --verbose', 'paths'),
    'show-ref': query('-dq --heads --head --tags --verify', 'paths'),
    'for-each-ref': query(`--count= ${REFS}`, 'paths'),
    'count-objects': query('-vH', 'none'),
  }),
);

/** Settings that hold no credential. */
export const PLAIN_SETTINGS =
  /^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|ignorecase|filemode))$/i;
