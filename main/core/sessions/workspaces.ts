import { EventEmitter } from 'node:events';
import { dirname } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import { fateOf, isSameFolder, type LocatedFolder } from '../../platform/folder-identity';
import { below } from '../../platform/paths';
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
  readonly events = new EventEmitter<{
    /** If a listener throws, the workspace stays. */
    forgetting: [workspace: Workspace, by: Person];
    /** Trust at this path begins or ends. What a listener stores commits with that change. */
    trustChanging: [root: string];
  }>();

  constructor(
    private readonly stored: Collection<Workspace>,
    private readonly trail: Trail,
    /** Both have no links in them. */
    private readonly folders: { home: string; data: string },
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

  /** A workspace that an agent can be let into, since its folder is still there. */
  usable(id: string): Workspace {
    const workspace = this.get(id);
    const fate = fateOf(workspace);
    if (!fate) return workspace;
    const advice =
      fate === 'missing'
        ? 'is no longer there. Put it back, or forget it in Settings.'
        : 'is another folder than the one that you trusted. Trust it anew in Settings.';
    throw new ReinsError('WORKSPACE_UNTRUSTED', `${workspace.root} ${advice}`);
  }

  find({ root, identity }: LocatedFolder): Workspace | undefined {
    return this.all().find((known) => known.root === root && isSameFolder(known.identity, identity));
  }

  assertTrustable({ root }: LocatedFolder): void {
    if (below(this.folders.data, root) !== undefined)
      throw new ReinsError(
        'PROTECTED_PATH',
        `${root} holds Reins' own rules, keys and records, which no agent may reach. Choose a project's folder.`,
      );
  }

  /** What a person must be told before they trust this folder. */
  warningAbout({ root }: LocatedFolder): string | undefined {
    const toHome = below(root, this.folders.home);
    if (toHome === undefined) return undefined;
    const extent = toHome === '.' ? 'is your home folder' : 'holds your whole home folder';
    return `${root} ${dirname(root) === root ? 'is the whole disk' : extent}. Its agents could read your documents, mail and every project without asking, and change them in the modes that allow edits.`;
  }

  /** A folder that has taken the place of a trusted one, such as a new clone, inherits nothing from it. */
  trust(folder: LocatedFolder, by: Person): Workspace {
    this.assertTrustable(folder);
    for (const earlier of this.all())
      if (earlier.root === folder.root && !isSameFolder(earlier.identity, folder.identity))
        this.forget(earlier, by);
    const known = this.find(folder);
    if (known) return known;
    const workspace = { ...folder, id: randomId() };
    this.trail.change({ type: 'workspace.trusted', summary: `${folder.root} was trusted.`, by }, () => {
      this.stored.put(workspace);
      this.events.emit('trustChanging', folder.root);
    });
    this.onChange();
    return workspace;
  }

  forget(workspace: Workspace, by: Person): void {
    const { id, root } = workspace;
    this.events.emit('forgetting', workspace, by);
    this.trail.change({ type: 'workspace.forgotten', summary: `${root} is no longer trusted.`, by }, () => {
      this.stored.remove(id);
      this.events.emit('trustChanging', root);
    });
    this.onChange();
  }
}
