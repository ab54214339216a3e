import { dirname, resolve } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import {
  assertStorable,
  below,
  foldName,
  joinAsWritten,
  resolvePath,
  ROOT_FOLDER,
  withSlashes,
} from '../../platform/paths';
import { type Context, workspaceOf } from '../gate/executor';
import { isSecretByName } from '../secrets/file-secrets';
import type { SecretFiles } from '../secrets/secret-files';
import type { Workspace } from '../sessions/workspaces';
import { holdsBack } from './decide';
import { escapePattern } from './patterns';
import type { ProtectedFiles } from './protected-files';
import { isControlPath, isSecretPath } from './sensitive-paths';

/** What an action does with a path: `name` only sees that it is there. */
export type Use = 'name' | 'read' | 'write';

/** A path that an agent named, found to be inside its workspace. */
export interface Target {
  workspace: Workspace;
  /** Below the root, with links resolved. */
  path: string;
  absolute: string;
  part: Part;
}

/** Finds where a path leads, gives the hard refusals, and says how rules are to see it. */
export class FileScope {
  constructor(
    private readonly dataFolder: string,
    readonly protectedFiles: ProtectedFiles,
    private readonly secretFiles: SecretFiles,
  ) {}

  /** With `followLast` off, a link is itself the target. */
  target(context: Context, action: string, written: string, use: Use, followLast = true): Target {
    const workspace = workspaceOf(context);
    const { root } = workspace;
    assertStorable(written);
    const absolute = resolvePath(root, written, followLast);
    // A link is judged by its target, and can also be held back by its own name.
    const named = below(root, resolve(root, written));
    const part = this.partAt(context, action, absolute, use, named);
    const path = below(root, absolute);
    if (path === undefined) {
      throw new ReinsError(
        'OUTSIDE_WORKSPACE',
        `${written} leads outside the workspace, ${root}. Use a path inside it.`,
      );
    }
    if (use === 'write' && [path, named ?? path].some(isControlPath)) {
      throw new ReinsError(
        'PROTECTED_PATH',
        `${written} is under .git or .reins, which file tools never change.`,
      );
    }
    return { workspace, path, absolute, part };
  }

  /** The part for any resolved path, inside the workspace or not. */
  partAt(context: Context, action: string, absolute: string, use: Use, alias?: string): Part {
    if (this.isOurs(absolute))
      throw new ReinsError(
        'PROTECTED_PATH',
        `${absolute} is in Reins' own data folder, which no agent may use.`,
      );
    const { root, parentRoot } = workspaceOf(context);
    const path = below(root, absolute) ?? absolute;
    // A file in a worktree is held back by whatever would hold back its twin in the parent.
    const twin = parentRoot !== undefined && path !== absolute ? [joinAsWritten(parentRoot, path)] : [];
    const named = alias === undefined || alias === path ? [] : [alias];
    const aliases =
      named.length + twin.length > 0 ? { path: [...named, ...twin].map(withSlashes) } : undefined;
    const part: Part = {
      action,
      kind: use === 'write' ? 'edit' : 'read',
      fields: { path: [...new Set([path, absolute].map(withSlashes))] },
      aliases,
    };
    const reasons: Part['alwaysAsk'] = [];
    if (use !== 'name' && (this.asksAsSecret(context, absolute, use) || named.some(isSecretPath)))
      reasons.push({ reason: `${path} may hold secrets, so it always asks.`, power: 'secrets' });
    const why = use === 'write' && this.protectedFiles.protectionOf(root, absolute, alias);
    if (why) reasons.push({ reason: `${path} ${why}, so a change always asks.` });
    if (reasons.length > 0) part.alwaysAsk = reasons;
    if (use === 'write' || path === absolute)
      part.suggest = {
        path:
          action === 'tool/file/delete'
            ? escapePattern('path', withSlashes(path))
            : patternNear(withSlashes(path)),
      };
    return part;
  }

  /** Whether a file's content is held back: it is secret, Reins' own, or under a `deny` or `ask` rule. */
  isGuarded(context: Context, absolute: string): boolean {
    if (this.isOurs(absolute)) return true;
    if (this.secretFiles.isSecret(absolute, workspaceOf(context).root)) return true;
    return holdsBack(context.policy, this.partAt(context, 'tool/file/read', absolute, 'name'));
  }

  /**
   * Whether naming it asks, for its name's sake. A write can add a secret, so what the file holds now does not clear
   * it. One that is secret only by its content does not ask here, since Reins' own tools mask that content.
   */
  asksAsSecret(context: Context, absolute: string, use: Use): boolean {
    const { root } = workspaceOf(context);
    const path = below(root, absolute) ?? absolute;
    return this.secretFiles.isNamedSecret(absolute, root) || (use === 'write' && isSecretByName(path));
  }

  /** For a reader whose output Reins cannot be sure to mask, a secret by any account asks. */
  asksAsUnmasked(context: Context, absolute: string, use: Use): boolean {
    if (use === 'name') return false;
    return (
      this.asksAsSecret(context, absolute, use) ||
      this.secretFiles.isSecret(absolute, workspaceOf(context).root)
    );
  }

  private isOurs(absolute: string): boolean {
    return below(foldName(this.dataFolder), foldName(absolute)) !== undefined;
  }
}

/** Its folder and all beneath, unless that would be everything. */
function patternNear(path: string): string {
  const folder = dirname(path);
  return folder === '.' || folder === ROOT_FOLDER
    ? escapePattern('path', path)
    : `${escapePattern('path', folder)}/**`;
}
