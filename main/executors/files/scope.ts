import { resolve } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import { isClientSettingsPath, isControlPath, isSecretPath } from '../../policy/sensitive-paths';
import type { Workspace } from '../../sessions/workspaces';
import { type Context, workspaceOf } from '../executor';
import { below, resolvePath } from '../../policy/paths';

/** What an action does with a path: `name` only sees that it is there. */
export type Use = 'name' | 'read' | 'write';

/** A path that an agent named, found to be within its reach. */
export interface Target {
  workspace: Workspace;
  /** Below the root, with links resolved. */
  path: string;
  absolute: string;
  /** The part by which `action` on this path is judged. */
  part(action: string): Part;
}

/** Finds where a path leads, and gives the hard refusals. */
export class FileScope {
  constructor(private readonly dataFolder: string) {}

  target(context: Context, written: string, use: Use): Target {
    const workspace = workspaceOf(context);
    const { root } = workspace;
    const absolute = resolvePath(root, written);
    if (below(this.dataFolder.toLowerCase(), absolute.toLowerCase()) !== undefined) {
      throw new ReinsError(
        'PROTECTED_PATH',
        `${written} is in Reins' own data folder, which no agent may use.`,
      );
    }
    const path = below(root, absolute);
    if (path === undefined) {
      throw new ReinsError(
        'OUTSIDE_WORKSPACE',
        `${written} leads outside the workspace, ${root}. Use a path inside it.`,
      );
    }

    // A link is judged by its target, and can also be held back by its own name.
    const named = below(root, resolve(root, written)) ?? path;
    const names = named === path ? [path] : [path, named];
    if (use === 'write' && names.some(isControlPath)) {
      throw new ReinsError(
        'PROTECTED_PATH',
        `${written} is under .git or .reins, which file tools never change.`,
      );
    }
    const alwaysAsk = reasonToAsk(names, use);
    const aliases = named === path ? undefined : { path: [named] };
    return {
      workspace,
      path,
      absolute,
      part: (action) => ({
        action,
        kind: use === 'write' ? 'edit' : 'read',
        fields: { path: [path, absolute] },
        aliases,
        alwaysAsk,
      }),
    };
  }
}

function reasonToAsk(names: string[], use: Use): string | undefined {
  if (use !== 'name' && names.some(isSecretPath)) return `${names[0]} may hold secrets, so it always asks.`;
  if (use === 'write' && names.some(isClientSettingsPath)) {
    return `${names[0]} holds an agent client's settings, so a change always asks.`;
  }
  return undefined;
}
