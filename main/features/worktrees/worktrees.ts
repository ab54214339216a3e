import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Clock } from '../../../shared/clock';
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
  /** Those that have worked in it, starting with the one that opened it. Store format 1 kept none. */
  sessions?: Pick<Session, 'id' | 'name'>[];
  parent: Workspace;
  workspace: Workspace;
  branch: string;
  /** Where the parent stood when it was opened. */
  base: { commit: string; branch: string };
  openedAt: number;
  sealed?: { revision: string; message: string };
  /** What a person said as they sent it back. `told` once its agent has been given it. */
  returned?: { comment: string; told?: true };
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

  get(handle: string, agent?: Agent): Worktree {
    const worktree = this.stored.get(handle);
    if (!worktree || (agent && agent.id !== worktree.agent.id))
      throw new ReinsError('NOT_FOUND', 'There is no worktree with that handle. Call worktree_list.');
    if (worktree.removed || (agent && worktree.outcome))
      throw refusal(`The worktree ${worktree.name} has been ${worktree.outcome}.`);
    return worktree;
  }

  enter(session: Session, handle: string): Place | undefined {
    if (!this.stored.get(handle)) return undefined;
    const worktree = this.get(handle, session.agent);
    const { name, workspace, sessions = [] } = worktree;
    if (!sessions.some(({ id }) => id === session.id))
      this.save({ ...worktree, sessions: [...sessions, { id: session.id, name: session.name }] });
    const lifetime = this.lifetimes.get(handle) ?? new AbortController();
    setMaxListeners(0, lifetime.signal);
    this.lifetimes.set(handle, lifetime);
    return { name, workspace, policy: ISOLATED, lapses: lifetime.signal };
  }

  /** What an agent has not yet been told of the worktrees that were sent back to it. It is told once. */
  takeComments({ agent }: Session): string | undefined {
    const untold = this.all().filter(
      (worktree) =>
        worktree.agent.id === agent.id && worktree.returned && !worktree.returned.told && !worktree.outcome,
    );
    const sentences = untold.map((worktree) => {
      const { id, name, returned: { comment = '' } = {} } = worktree;
      this.save({ ...worktree, returned: { comment, told: true } });
      return `A person sent the worktree ${name} (handle ${id}) back, and said: ${JSON.stringify(comment)} Work on it, and call worktree_finish again.`;
    });
    return sentences.join(' ') || undefined;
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
    session: Session,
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
      agent: { id: session.agent.id, name: session.agent.name },
      sessions: [{ id: session.id, name: session.name }],
      parent,
      workspace,
      branch,
      base,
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
    if (!force && (await (await this.repositoryOf(workspace)).uncommitted()).length > 0) return;
    await rm(workspace.root, { recursive: true, force: true, maxRetries: 5 });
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
