/**
 * Bash text to put before a proven command. No setting turns off a repository's diff and textconv programs, so
 * `git` becomes a function that passes the flags which do. It skips the global options that a proof admits.
 */
export const PROVEN_PRELUDE = `git() {
  local -a before=(-c diff.autoRefreshIndex=false -c diff.submodule=short -c status.submoduleSummary=false
    -c gpg.program=false -c gpg.ssh.program=false -c gpg.x509.program=false)
  while [[ $1 == -* ]]; do
    if [[ $1 == -C ]]; then before+=("$1"); shift; fi
    before+=("$1"); shift
  done
  case "$1 $2" in
    'stash list' | 'stash show' | 'reflog show') before+=("$1" "$2" --no-ext-diff --no-textconv); shift 2 ;;
    'diff '* | 'log '* | 'show '*) before+=("$1" --no-ext-diff --no-textconv --ignore-submodules=dirty); shift ;;
    'blame '* | 'grep '*) before+=("$1" --no-textconv); shift ;;
    'status '*) before+=("$1" --ignore-submodules=dirty); shift ;;
  esac
  command git "\${before[@]}" "$@"
}
`;
