/** What a command inherits. Anything else in Reins' environment may be a secret, or a way back to Reins. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_(CONFIG|CACHE|DATA|STATE)_HOME|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(NVM|PYENV|RBENV|ASDF|VOLTA|PNPM|CARGO|RUSTUP|JAVA|GRADLE|ANDROID|DOTNET)_(DIR|ROOT|HOME)|GOPATH|GOROOT|VIRTUAL_ENV|CONDA_PREFIX)$/;

/** Nobody is there to page through output or to type. */
const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'false',
  GIT_TERMINAL_PROMPT: '0',
};

export function scrubbed(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
    ...UNATTENDED,
  };
}
