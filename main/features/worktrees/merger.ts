import type { WorktreeReview } from '../../../shared/console/worktrees';
import { messageOf } from '../../../shared/errors';
import type { Aside } from '../../base/aside';
import type { Executor, PersonContext } from '../../core/gate/executor';
import { decide } from '../../core/policy/decide';
import type { PolicyFor } from '../../core/policy/policy-context';
import { joinAsWritten } from '../../platform/paths';
import type { Observer } from '../history/feature';
import { refusal, type Repository, someOf } from './repository';
import { changesBetween, diffsOf, obstacleAmong } from './sealed-changes';
import type { Worktree, Worktrees } from './worktrees';

/** Reviews and merges sealed worktrees. Only a person reaches it. */
export class Merger {
  constructor(
    private readonly worktrees: Worktrees,
    private readonly policyFor: PolicyFor,
    private readonly observer: Observer,
    private readonly aside: Aside,
  ) {}

  async review(worktree: Worktree): Promise<WorktreeReview> {
    const { base, sealed, parent, name } = worktree;
    if (!sealed) throw refusal(`The worktree ${name} has not been sealed yet.`);
    const { revision } = sealed;
    const repository = await this.worktrees.repositoryOf(parent);
    const { branch: into } = await repository.head();
    const obstacle = await this.rehearse(repository, [{ worktree, revision }], into).then(
      () => undefined,
      messageOf,
    );
    return {
      revision,
      into,
      obstacle,
      files: await diffsOf(
        repository.git,
        await changesBetween(repository.git, base.commit, revision),
        this.aside,
      ),
    };
  }

  readonly merge: Executor<'tool/worktree/merge', PersonContext> = (params, { workspace: parent }) => {
    const order = params.worktrees.map(({ handle, revision }) => ({
      worktree: this.worktrees.get(handle),
      revision,
    }));
    if (
      new Set(order.map(({ worktree }) => worktree.id)).size < order.length ||
      order.some(({ worktree }) => worktree.parent.id !== parent.id)
    ) {
      throw refusal('The worktrees must be different ones of the same workspace.');
    }
    return {
      summary: `merge ${order.map(({ worktree }) => `the worktree ${worktree.name} of ${worktree.agent.name}`).join(', ')}`,
      parts: [],
      exclusive: true,
      prepare: async () => {
        const repository = await this.worktrees.repositoryOf(parent);
        const { from, to, branch } = await this.rehearse(repository, order, params.into);
        const changes = await changesBetween(repository.git, from, to);
        const files = await diffsOf(repository.git, changes, this.aside);
        return {
          preview: () => files.flatMap(({ blocks = [] }) => blocks),
          run: async (run) => {
            const outcome = await this.observer.around(parent, run, async () => {
              await advance(repository, from, to);
              return { data: { commit: to, branch } };
            });
            if (!outcome.error) await this.afterMerging(order.map(({ worktree }) => worktree));
            return outcome;
          },
        };
      },
    };
  };

  /**
   * Checks everything, and makes the final commit without touching a file or a branch. `into` is the branch that the
   * person was shown. By default it is the one that each worktree was opened from.
   */
  private async rehearse(
    parent: Repository,
    order: { worktree: Worktree; revision: string }[],
    into: string | undefined,
  ): Promise<{ from: string; to: string; branch: string }> {
    const { commit: from, branch } = await parent.head();
    let to = from;
    for (const { worktree, revision } of order) {
      const { name, base, sealed } = worktree;
      if (branch !== (into ?? base.branch))
        throw refusal(`The workspace is now on ${branch}. Review ${name} again to merge it there.`);
      const obstacle = await this.obstacleTo(worktree, revision, parent);
      if (obstacle) throw refusal(`${name} cannot be merged. ${obstacle}`);
      if (to === base.commit) {
        to = revision;
        continue;
      }
      const { tree, conflicts } = await parent.combine(to, base.commit, revision);
      if (conflicts.length > 0) {
        throw refusal(
          `${name} conflicts with ${to === from ? `what ${branch} has now` : 'what comes before it'}, in ${someOf(conflicts)}. To resolve that yourself, run: git merge ${worktree.branch}`,
        );
      }
      // Where its base is not in this branch, a merge would bring in commits that nobody has reviewed.
      to = (await parent.isAncestor(base.commit, to))
        ? await parent.commit(tree, [to, revision], `Merge ${worktree.branch}`)
        : await parent.commit(tree, [to], sealed?.message ?? name);
    }

    const dirty = new Set(await parent.uncommitted());
    const shared = (await changesBetween(parent.git, from, to))
      .map(({ path }) => path)
      .filter((path) => dirty.has(path));
    if (shared.length > 0) {
      throw refusal(
        `The merge would overwrite your uncommitted changes to ${someOf(shared)}. Commit or stash them first.`,
      );
    }
    return { from, to, branch };
  }

  private async obstacleTo(
    worktree: Worktree,
    revision: string,
    parent: Repository,
  ): Promise<string | undefined> {
    const { sealed, outcome, base, workspace, agent } = worktree;
    if (outcome) return `It has been ${outcome}.`;
    if (sealed?.revision !== revision) return 'That is not its sealed revision. Review it again.';
    if (await parent.holds(base.commit, revision)) return 'The workspace has its changes already.';
    const own = await this.worktrees.repositoryOf(workspace);
    const later = (await own.head()).commit === revision ? someOf(await own.uncommitted()) : 'its branch';
    if (later) return `It has changed since it was sealed (${later}). The agent must finish it again.`;

    const changes = await changesBetween(parent.git, base.commit, revision);
    // A command can create a file that a rule would have kept a file tool from writing.
    const { root } = worktree.parent;
    const parts = changes.map(({ path }) => ({
      action: 'tool/file/write',
      kind: 'edit' as const,
      fields: { path: [path, joinAsWritten(root, path)] },
    }));
    const { verdict } = decide(
      parts,
      this.policyFor({ agent, workspace: worktree.parent, mode: 'acceptEdits' }),
    );
    return verdict.effect === 'deny' ? verdict.reason : obstacleAmong(parent.git, workspace.root, changes);
  }

  private async afterMerging(merged: Worktree[]): Promise<void> {
    for (const worktree of merged) this.worktrees.save({ ...worktree, outcome: 'merged' });
    // One that cannot be cleaned up stays listed as merged. The merge itself has succeeded.
    for (const worktree of merged) await this.worktrees.remove(worktree, 'merged', false).catch(() => {});
  }
}

/** Git checks before it writes. If it fails after writing the files, as when the branch is locked, they are put back. */
async function advance({ git }: Repository, from: string, to: string): Promise<void> {
  try {
    await git.bytes(['merge', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--quiet', to]);
  } catch (error) {
    await git.bytes(['read-tree', '-m', '-u', to, from]).catch(() => {});
    throw refusal(`Nothing was merged. ${messageOf(error)}`);
  }
}
