/**
 * Bash text to put before a proven command. No setting turns off a repository's diff and textconv programs, so
 * `git` becomes a function that passes the flags which do. It skips the global options that a proof admits.
 *
 * `blame` quotes a bad line of its ignore file, and that can be any file. `stash show` prints a patch once it
 * has any flag. `remote` applies the user's URL rewrites, which are a common place for a token.
 */
export const PROVEN_PRELUDE = `git() {
  local -x GIT_ALLOW_PROTOCOL=
  local -a before=(-c diff.submodule=short -c status.submoduleSummary=false
    -c gpg.program=false -c gpg.ssh.program=false -c gpg.x509.program=false)
  while [[ $1 == -* ]]; do
    if [[ $1 == -C ]]; then before+=("$1"); shift; fi
    before+=("$1"); shift
  done
  case "$1 $2" in
    'diff '* | 'log '* | 'show '*) before+=("$1" --no-ext-diff --no-textconv --ignore-submodules=dirty); shift ;;
    'stash show') before+=(stash show --no-ext-diff --no-textconv); shift 2
      [[ " $*" == *' -'* ]] || before+=(--stat) ;;
    'status '*) before+=(status --ignore-submodules=dirty); shift ;;
    'blame '*) before+=(blame --no-textconv --no-ignore-revs-file); shift ;;
    'grep '*) before+=(grep --no-textconv); shift ;;
    'remote '*) local -x GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 ;;
  esac
  command git "\${before[@]}" "$@"
}
`;
