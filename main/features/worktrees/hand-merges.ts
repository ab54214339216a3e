import { resolve } from 'node:path';
import type { FSWatcher } from 'chokidar';
import type { WorktreeState } from '../../../shared/console/worktrees';
import type { Worktree, Worktrees } from './worktrees';

/** Notices that a person has merged a sealed worktree with git itself, and that a workspace has a new commit. */
export class HandMerges {
  /** By the root of a workspace that has sealed worktrees. */
  private readonly watchers = new Map<string, Promise<FSWatcher | undefined>>();
  private closed = false;

  constructor(
    private readonly worktrees: Worktrees,
    private readonly onMoved: () => void,
  ) {}

  /** It is worked out each time, so that taking the merge back brings the worktree back too. */
  async stateOf(worktree: Worktree): Promise<WorktreeState> {
    const { outcome, sealed, parent } = worktree;
    if (outcome) return outcome;
    if (!sealed) return worktree.returned ? 'sent back' : 'open';
    const holdsIt = async () => {
      const repository = await this.worktrees.repositoryOf(parent);
      return repository.holds(worktree.base.commit, sealed.revision);
    };
    return (await holdsIt().catch(() => false)) ? 'merged by hand' : 'sealed';
  }

  /** Watches exactly the workspaces that have something to be merged. */
  follow(): void {
    const waiting = this.closed
      ? []
      : this.worktrees.all().filter(({ sealed, outcome }) => sealed && !outcome);
    for (const { parent } of waiting)
      if (!this.watchers.has(parent.root))
        this.watchers.set(
          parent.root,
          this.watch(parent).catch(() => undefined),
        );
    for (const [root, watcher] of this.watchers) {
      if (waiting.some(({ parent }) => parent.root === root)) continue;
      this.watchers.delete(root);
      void watcher.then((open) => open?.close());
    }
  }

  close(): void {
    this.closed = true;
    this.follow();
  }

  /** Git adds a line to this log whenever HEAD moves. */
  private async watch(parent: Worktree['parent']): Promise<FSWatcher> {
    const { git } = await this.worktrees.repositoryOf(parent);
    const log = resolve(parent.root, await git.text(['rev-parse', '--git-path', 'logs/HEAD']));
    const { watch } = await import('chokidar');
    // A watcher that fails only delays the news until the screen is next opened.
    return watch(log, { ignoreInitial: true, awaitWriteFinish: { stabilityThreshold: 200 } })
      .on('all', this.onMoved)
      .on('error', () => {});
  }
}
