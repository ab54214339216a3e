import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import type { LocatedFolder } from '../../platform/folder-identity';
import type { Collection } from '../../storage/state';
import type { Trail } from '../trail/trail';

/** Trust is given to this folder, not to whatever later takes its path. */
export interface Workspace extends LocatedFolder {
  id: string;
  /** Set for a worktree that Reins opened: the root of the workspace that it came from. */
  parentRoot?: string;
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

  find({ root, identity }: LocatedFolder): Workspace | undefined {
    return this.all().find((known) => known.root === root && known.identity === identity);
  }

  trust(folder: LocatedFolder, by: Person): Workspace {
    const known = this.find(folder);
    if (known) return known;
    const workspace = { ...folder, id: randomId() };
    this.trail.change({ type: 'workspace.trusted', summary: `${folder.root} was trusted.`, by }, () =>
      this.stored.put(workspace),
    );
    this.onChange();
    return workspace;
  }

  forget({ id, root }: Workspace, by: Person): void {
    this.trail.change(
      {
        type: 'workspace.forgotten',
        summary: `${root} is no longer trusted.`,
        by,
      },
      () => this.stored.remove(id),
    );
    this.onChange();
  }
}
