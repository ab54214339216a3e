import { CLIENT_SETTINGS_GLOBS } from '../../../core/policy/sensitive-paths';
import type { Reservation } from '../../../platform/sandbox/back-end';

/** At the root of a workspace, these can be neither changed nor created. A client's whole folder is covered. */
export const RESERVED_NAMES = [
  ...new Set(['.reins', ...CLIENT_SETTINGS_GLOBS.flatMap((glob) => /^\.[^/]+/.exec(glob) ?? [])]),
];

/** What in a git folder can name a program to run, or lead to something that can. Git accepts these placeholders. */
export const GIT_CONTROLS: Reservation[] = [
  { path: 'config', content: '' },
  { path: 'config.worktree', content: '' },
  { path: 'commondir', content: '.\n' },
  { path: 'hooks' },
  { path: 'modules' },
  { path: 'worktrees' },
];

/** Stores of credentials below HOME whose names do not give them away. */
export const HOME_SECRETS = [
  '.local/share/keyrings',
  '.local/share/kwalletd',
  '.password-store',
  '.azure',
  '.config/gcloud',
  '.config/op',
  '.vault-token',
  '.claude.json',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.mozilla',
  '.config/google-chrome',
  '.config/chromium',
  '.config/BraveSoftware',
  '.config/microsoft-edge',
  '.bash_history',
  '.zsh_history',
];

/** Installed packages and caches: large, and their keys are samples. They are not searched for secrets. */
export const UNSEARCHED = new Set(['node_modules', 'site-packages', '__pycache__', '.cache', '.npm', '.git']);

/** Public certificates, without which TLS fails. */
export const CERTIFICATE_BUNDLE = /\/(cacert|cert|ca-bundle|ca-certificates)\.pem$/;

/** Secret files that tools cannot work without. A command sees them with these parts removed. */
export const CREDENTIALS_IN = [
  { file: /\/\.npmrc$/, parts: /^.*(_auth|password|token|secret|key\s*=).*$|(?<=:\/\/)[^/\s]*@/gim },
  {
    file: /\/(\.git|\.config\/git)\/config$|\/\.gitconfig$/,
    parts: /^\s*(extraheader|\w*(token|pass|password|secret))\s*=.*$|(?<=https?:\/\/)[^/\s]*@/gim,
  },
];

/** The variables that move a tool's cache, each with its folder in the workspace's own cache. */
export const CACHE_VARIABLES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  GOMODCACHE: 'go',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
};
