import picomatch from 'picomatch';
import { foldName, withSlashes } from '../../platform/paths';

/** Files that usually hold credentials. Reading or changing one always asks. */
export const SECRET_GLOBS = [
  '.env',
  '.env.*',
  '*.env',
  '.envrc',
  '.dev.vars',
  '{.npmrc,.netrc,_netrc,.pypirc,.pgpass,.git-credentials,.htpasswd}',
  '{credentials,.credentials}',
  '{credentials,.credentials,secrets,.secrets,auth}.{json,yaml,yml,toml}',
  '{service-account,service_account,client_secret}*.json',
  'id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}',
  '*.{pem,key,p12,pfx,jks,keystore,ppk,kdbx,tfstate}',
  '{.ssh,.gnupg,.aws}/**',
  '.docker/config.json',
  '.kube/config',
  '.config/gh/hosts.yml',
  // A remote's URL can carry a token.
  '.git/config',
];

export const NOT_SECRET_GLOBS = [
  '.env{,.*}.{example,sample,template,dist}',
  '{example,sample,template}.env',
  '*.pub',
];

/** Where agent clients keep hooks, permissions and MCP servers. A change there could take Reins out of the path. */
export const CLIENT_SETTINGS_GLOBS = [
  '.claude/settings{,.local}.json',
  '.claude.json',
  '.mcp.json',
  '.codex/{config.toml,hooks.json,rules/**}',
  '.gemini/{settings.json,policies/**}',
  '.cursor/{hooks,mcp,cli}.json',
  '.vscode/{mcp,settings}.json',
  '.{claude,codex,cursor,gemini}/hooks/**',
  '.github/{mcp.json,hooks/**}',
  '.github/copilot/settings{,.local}.json',
  'opencode.{json,jsonc}',
  '.opencode/{package.json,{plugin,plugins,tool,tools}/**}',
  '.config/opencode/{plugin,plugins,tool,tools}/**',
  '.copilot/{hooks/**,{mcp-config,config,settings}.json}',
  'Code/User/mcp.json',
  'claude_desktop_config.json',
];

/** No file tool writes here. */
const CONTROL_GLOBS = ['{.git,.reins}/**'];

export const anywhere = (globs: string[]) => {
  const pattern = globs.map((glob) => picomatch.makeRe(`**/${glob}`, { dot: true }).source).join('|');
  const expression = new RegExp(pattern, 'is');
  return (path: string) => expression.test(foldName(withSlashes(path)).replace(/^\//, ''));
};

const looksSecret = anywhere(SECRET_GLOBS);
const isExempt = anywhere(NOT_SECRET_GLOBS);

export const isSecretPath = (path: string) => looksSecret(path) && !isExempt(path);
export const isClientSettingsPath = anywhere(CLIENT_SETTINGS_GLOBS);
export const isControlPath = anywhere(CONTROL_GLOBS);
