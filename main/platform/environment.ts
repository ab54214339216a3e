import { NEEDED_ON_WINDOWS, pickOnWindows } from './windows/environment';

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

/** How git reaches the user's SSH agent, credential helper and signing key. */
const FOR_GIT =
  /^(SSH_AUTH_SOCK|(SSH|GIT)_ASKPASS|GIT_SSH(_COMMAND)?|GIT_CONFIG_GLOBAL|GNUPGHOME|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|(WAYLAND_)?DISPLAY|XAUTHORITY)$/;

const onWindows = process.platform === 'win32';

const pick = (env: NodeJS.ProcessEnv, names: RegExp) =>
  onWindows
    ? pickOnWindows(env, names)
    : Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));

export const scrubbed = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...pick(env, INHERITED),
  ...(onWindows && pick(env, NEEDED_ON_WINDOWS)),
  ...UNATTENDED,
});

export const proxySettings = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  pick(env, /^(https?|all|no)_proxy$/i);

export const gitCredentials = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => pick(env, FOR_GIT);
