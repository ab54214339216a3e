import { type BigIntStats, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import type { Trail } from '../trail/trail';
import { randomId } from '../../base/digest';
import type { Collection } from '../../storage/state';

export interface Workspace {
  id: string;
  /** Absolute, with no links in it. */
  root: string;
  /** Trust is given to this folder, not to whatever later takes its path. */
  identity: string;
  /** Set for a worktree that Reins opened: the root of the workspace that it came from. */
  parentRoot?: string;
}

/** Inode numbers are reused, and device numbers change across boots; with the birth time it is unique and stable. */
export function identityOf({ ino, birthtimeNs }: BigIntStats): string {
  return `${ino}:${birthtimeNs}`;
}

/** The folder at `path` as it is now. */
export function locateFolder(path: string): Omit<Workspace, 'id'> {
  try {
    const root = realpathSync.native(path.replace(/^~(?=\/|$)/, () => homedir()));
    const stats = statSync(root, { bigint: true });
    if (stats.isDirectory()) return { root, identity: identityOf(stats) };
  } catch {
    // Reported below.
  }
  throw new ReinsError('NOT_A_FOLDER', `${path} is not a folder. Check the path.`);
}

/** The folders that a person has trusted. */
export class Workspaces {
  constructor(
    private readonly stored: Collection<Workspace>,
    private readonly trail: Trail,
    private readonly onChange: () => void,
  ) {}

  all(): Workspace[] {
    return this.stored.all();
  }

  get(id: string): Workspace {
    const workspace = this.stored.get(id);
    if (!workspace)
      throw new ReinsError('WORKSPACE_UNTRUSTED', 'That workspace is not trusted. Add it in Settings.');
    return workspace;
  }

  find({ root, identity }: Omit<Workspace, 'id'>): Workspace | undefined {
    return this.all().find((known) => known.root === root && known.identity === identity);
  }

  trust(folder: Omit<Workspace, 'id'>, by: Person): Workspace {
    const known = this.find(folder);
    if (known) return known;
    this.trail.record({ type: 'workspace.trusted', summary: `${folder.root} was trusted.`, by });
    const workspace = this.stored.put({ ...folder, id: randomId() });
    this.onChange();
    return workspace;
  }

  forget({ id, root }: Workspace, by: Person): void {
    this.trail.recordIfPossible({
      type: 'workspace.forgotten',
      summary: `${root} is no longer trusted.`,
      by,
    });
    this.stored.remove(id);
    this.onChange();
  }
}
