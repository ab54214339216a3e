import { setMaxListeners } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import type { WorktreeView } from '../../../shared/console/worktrees';
import { ReinsError } from '../../../shared/errors';
import { randomId } from '../../base/digest';
import type { Place, Places } from '../../core/gate/place';
import type { Agent } from '../../core/sessions/agents';
import type { Session } from '../../core/sessions/session';
import type { Workspace } from '../../core/sessions/workspaces';
import { locateFolder } from '../../platform/folder-identity';
import { below, followLinks } from '../../platform/paths';
import type { Toolchain } from '../../platform/toolchain';
import { stateHome } from '../../platform/user-folders';
import type { Collection, State } from '../../storage/state';
import { refusal, Repository } from './repository';

export interface Worktree {
  /** Its handle. */
  id: string;
  name: string;
  agent: Pick<Agent, 'id' | 'name'>;
  /** The session that opened it. Worktrees from store format 1 have none. */
  sessionId?: string;
  parent: Workspace;
  workspace: Workspace;
  branch: string;
  /** Where the parent stood when it was opened. */
  base: { commit: string; branch: string };
  /** Where the parent may stand now: the base, or what merging its siblings made of it. */
  heads: string[];
  openedAt: number;
  sealed?: { revision: string; message: string };
  outcome?: 'merged' | 'discarded';
  /** Its folder and branch are gone. It is remembered for a while, so that its agent can learn what became of it. */
  removed?: true;
}

const REMEMBERED = 50;
/** Nothing done there reaches the workspace until a person merges it. */
const ISOLATED: Place['policy'] = { unasked: { kinds: ['edit', 'confined'], where: 'In a worktree' } };

interface Services {
  state: State;
  toolchain: Toolchain;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  dataFolder: string;
}

/** The worktrees that agents have opened. They outlive sessions and restarts, until a person merges or discards them. */
export class Worktrees implements Places {
  private readonly stored: Collection<Worktree>;
  private readonly lifetimes = new Map<string, AbortController>();

  constructor(
    private readonly services: Services,
    private readonly onChange: () => void,
  ) {
    this.stored = services.state.collection('worktree');
  }

  all(): Worktree[] {
    return this.stored.all();
  }

  views(): WorktreeView[] {
    return this.all()
      .filter(({ removed }) => !removed)
      .map(({ id, name, agent, parent, workspace, branch, openedAt, sealed, outcome }) => ({
        ...{
          handle: id,
          name,
          agent: agent.name,
          workspace: parent.root,
          root: workspace.root,
          branch,
          openedAt,
          ...sealed,
        },
        state: outcome ? 'merged' : sealed ? 'sealed' : 'open',
      }));
  }

  get(handle: string, agent?: Agent): Worktree {
    const worktree = this.stored.get(handle);
    if (!worktree || (agent && agent.id !== worktree.agent.id))
      throw new ReinsError('NOT_FOUND', 'There is no worktree with that handle. Call worktree_list.');
    if (worktree.removed || (agent && worktree.outcome))
      throw refusal(`The worktree ${worktree.name} has been ${worktree.outcome}.`);
    return worktree;
  }

  enter({ agent }: Session, handle: string): Place | undefined {
    if (!this.stored.get(handle)) return undefined;
    const { name, workspace } = this.get(handle, agent);
    const lifetime = this.lifetimes.get(handle) ?? new AbortController();
    setMaxListeners(0, lifetime.signal);
    this.lifetimes.set(handle, lifetime);
    return { name, workspace, policy: ISOLATED, lapses: lifetime.signal };
  }

  repositoryOf(workspace: Workspace): Promise<Repository> {
    return Repository.open(workspace, this.services.toolchain, this.services.env);
  }

  /** Outside the parent, so that its tools do not see them, and outside the data folder, which no agent may use. */
  homeFor(parent: Workspace): string {
    const { env, dataFolder } = this.services;
    const home = followLinks(join(stateHome(env), 'reins-worktrees'));
    if ([parent.root, dataFolder].some((folder) => below(folder, home) !== undefined)) {
      throw refusal(
        `Worktrees would go in ${home}, inside the workspace or the data folder. The user can set XDG_STATE_HOME.`,
      );
    }
    return home;
  }

  async create(
    name: string,
    { id: sessionId, agent }: Session,
    parent: Workspace,
    { git }: Repository,
    base: Worktree['base'],
  ): Promise<Worktree> {
    const label = `${name}-${randomId().slice(-6)}`;
    const home = this.homeFor(parent);
    const [root, branch] = [join(home, `${basename(parent.root)}-${label}`), `reins/${label}`];
    mkdirSync(home, { recursive: true, mode: 0o700 });
    await git.bytes(['worktree', 'add', '-b', branch, root, base.commit]);
    const workspace = { id: `worktree-${label}`, ...locateFolder(root), parentRoot: parent.root };
    const { id } = workspace;
    return this.save({
      id,
      name,
      agent: { id: agent.id, name: agent.name },
      sessionId,
      parent,
      workspace,
      branch,
      base,
      heads: [base.commit],
      openedAt: this.services.clock.now(),
    });
  }

  /** Without `force`, one that holds anything uncommitted is left as it is. */
  async remove(worktree: Worktree, outcome: NonNullable<Worktree['outcome']>, force: boolean): Promise<void> {
    const { id, name, parent, workspace, branch } = worktree;
    this.lifetimes.get(id)?.abort(new ReinsError('CANCELLED', `The worktree ${name} was ${outcome}.`));
    this.lifetimes.delete(id);
    // A parent that has gone took its branches with it.
    const git = (await this.repositoryOf(parent).catch(() => undefined))?.git;
    if (!force && (await (await this.repositoryOf(workspace)).uncommitted())) return;
    rmSync(workspace.root, { recursive: true, force: true, maxRetries: 5 });
    await git?.bytes(['worktree', 'remove', '--force', workspace.root], { okCodes: [128] });
    await git?.bytes(['branch', '--delete', '--force', branch], { okCodes: [1] });
    this.save({ ...worktree, outcome, removed: true });
    for (const old of this.all()
      .filter(({ removed }) => removed)
      .slice(0, -REMEMBERED))
      this.stored.remove(old.id);
  }

  save(worktree: Worktree): Worktree {
    this.stored.put(worktree);
    this.onChange();
    return worktree;
  }
}
