import { join } from 'node:path';
import { homeFolder } from '../../platform/user-folders';
import type { SettingsScope } from '../descriptor';

/** A file in the client's folder of the project, or of the user. `variable` can move the user's folder. */
export const inFolder =
  (folder: string, name: string, variable = '') =>
  ({ root, env }: SettingsScope) =>
    join(root ? join(root, folder) : env[variable] || join(homeFolder(env), folder), name);
