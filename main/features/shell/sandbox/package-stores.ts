import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../../../platform/file-probes';
import { followLinks } from '../../../platform/paths';
import type { Restriction } from '../../../platform/sandbox/back-end';
import { cacheHome, homeFolder } from '../../../platform/user-folders';
import type { SandboxFolders } from './folders';

/** The variables that move a tool's cache, each with its folder in the workspace's own cache. */
const CACHE_VARIABLES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  npm_config_devdir: 'node-gyp',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  GOMODCACHE: 'go',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
};

interface Stores {
  env: NodeJS.ProcessEnv;
  cache: string;
  restrictions: Restriction[];
}

/**
 * Gives package managers stores of the workspace's own. The user's stay read-only, since what is planted in one would
 * run in every other project.
 */
export function packageStores(
  env: NodeJS.ProcessEnv,
  folders: SandboxFolders,
  { id, root }: { id: string; root: string },
  command: string,
  hasMounts: boolean,
): Stores {
  const cache = folders.lasting(id);
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const moved = Object.entries(CACHE_VARIABLES).map(([name, to]) => [name, join(cache, to)] as const);
  const stores: Stores = { cache, env: Object.fromEntries(moved), restrictions: [] };
  // With a cache of its own, npm would look for a newer npm at once, and `npm test` would ask for the network.
  stores.env.npm_config_update_notifier = 'false';

  // The user's registries and mirrors are named in the folder that has been moved.
  const cargoSettings = join(env.CARGO_HOME ?? join(homeFolder(env), '.cargo'), 'config.toml');
  const link = join(cache, 'cargo', 'config.toml');
  if (existsSync(cargoSettings) && followLinks(link) === link && !statsOf(link)) {
    mkdirSync(join(cache, 'cargo'), { recursive: true });
    symlinkSync(cargoSettings, link);
  }
  const browsers = join(cacheHome(env), 'ms-playwright');
  if (existsSync(browsers)) stores.env.PLAYWRIGHT_BROWSERS_PATH = browsers;

  // pnpm refuses a node_modules that was made with a store at another path, so its own is put at the user's path.
  if (/\bpnp[mx]\b/.test(command) || statsOf(join(root, 'pnpm-lock.yaml'))) {
    const data = env.XDG_DATA_HOME || join(homeFolder(env), '.local', 'share');
    const [path, by] = [join(env.PNPM_HOME ?? join(data, 'pnpm'), 'store'), folders.lasting(id, 'pnpm')];
    const store = hasMounts ? path : join(cache, 'pnpm');
    Object.assign(stores.env, { npm_config_store_dir: store, pnpm_config_store_dir: store });
    if (!hasMounts) return stores;
    for (const folder of [path, by]) mkdirSync(folder, { recursive: true });
    stores.restrictions.push({ path, as: 'replaced', by });
  }
  return stores;
}
