/**
 * Clients and editors take up a change in these folders while they run. So a command never writes to the real one,
 * and where there is none, an empty folder stands in for it.
 */
export const LIVE_FOLDERS = ['.claude', '.codex', '.cursor', '.gemini', '.vscode'];

/** While a background command runs, each of these stands in for a file that the user may well create meanwhile. */
export const PLACEHOLDER_FILES: Record<string, string> = { '.mcp.json': '{ "mcpServers": {} }\n' };

/** The files at a workspace's root in which it names the other folders that it builds with. */
export const MANIFESTS =
  /^(package\.json|pnpm-workspace\.yaml|tsconfig.*\.json|Cargo\.toml|go\.(mod|work)|pyproject\.toml|requirements.*\.txt|Gemfile|Makefile|CMakeLists\.txt|\.gitmodules)$/;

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
  'Library/Keychains',
  'Library/Cookies',
  '.bash_history',
  '.zsh_history',
];

/** Installed packages and caches: large, and their keys are samples. They are not searched for secrets. */
export const UNSEARCHED = new Set(['node_modules', 'site-packages', '__pycache__', '.cache', '.npm', '.git']);

/** Public certificates, without which TLS fails. */
export const CERTIFICATE_BUNDLE = /\/(cacert|cert|ca-bundle|ca-certificates)\.pem$/;

/** Before a URL's `@`, a short name with no password is only a name. A long one may be a token. */
export const GIT_CREDENTIALS =
  /^[ \t]*(extraheader|\w*(token|pass|password|secret))[ \t]*=.*$|(?<=https?:\/\/)(?=[^/\s@]*:|[^/\s@]{20})[^/\s]*@/gim;

/** The variable that leads a program to another file than each of these, which are below HOME. Git reads them in this order. */
export const MOVED_BY: Record<string, string> = {
  '.config/git/config': 'GIT_CONFIG_GLOBAL',
  '.gitconfig': 'GIT_CONFIG_GLOBAL',
  '.npmrc': 'npm_config_userconfig',
};

/** Secret files that tools cannot work without. A command sees them with these parts removed. */
export const CREDENTIALS_IN = [
  { file: /\/\.npmrc$/, parts: /^.*(_auth|password|token|secret|key\s*=).*$|(?<=:\/\/)[^/\s]*@/gim },
  { file: /\/(\.git|\.config\/git)\/config$|\/\.gitconfig$/, parts: GIT_CREDENTIALS },
];
