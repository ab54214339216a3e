import type { WorktreeReview } from '../../../shared/console/worktrees';
import { messageOf } from '../../../shared/errors';
import type { Executor, PersonContext } from '../../core/gate/executor';
import { decide } from '../../core/policy/decide';
import type { PolicyFor } from '../../core/policy/policy-context';
import { joinAsWritten } from '../../platform/paths';
import { refusal, type Repository } from './repository';
import { blocksOf, changesBetween, obstacleAmong } from './sealed-changes';
import type { Worktree, Worktrees } from './worktrees';

/** Reviews and merges sealed worktrees. Only a person reaches it. */
export class Merger {
  constructor(
    private readonly worktrees: Worktrees,
    private readonly policyFor: PolicyFor,
  ) {}

  async review(worktree: Worktree): Promise<WorktreeReview> {
    const { base, sealed, parent, name } = worktree;
    if (!sealed) throw refusal(`The worktree ${name} has not been sealed yet.`);
    const { revision } = sealed;
    const repository = await this.worktrees.repositoryOf(parent);
    const obstacle = await this.rehearse(repository, [{ worktree, revision }]).then(
      () => undefined,
      messageOf,
    );
    return {
      revision,
      into: base.branch,
      obstacle,
      blocks: await blocksOf(repository.git, await changesBetween(repository.git, base.commit, revision)),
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
        const { from, to } = await this.rehearse(repository, order);
        const changes = await changesBetween(repository.git, from, to);
        const blocks = await blocksOf(repository.git, changes);
        return {
          preview: () => blocks,
          run: async () => {
            await advance(repository, from, to);
            await this.afterMerging(
              order.map(({ worktree }) => worktree),
              from,
              to,
            );
            return {
              data: { commit: to },
              effects: { files: changes.map(({ path, change }) => ({ path, change })), complete: true },
            };
          },
        };
      },
    };
  };

  /** Checks everything, and makes the final commit without touching a file or a branch. */
  private async rehearse(
    parent: Repository,
    order: { worktree: Worktree; revision: string }[],
  ): Promise<{ from: string; to: string }> {
    const dirty = await parent.uncommitted();
    if (dirty) throw refusal(`The workspace has uncommitted changes (${dirty}). Commit or stash them first.`);
    const head = await parent.head();
    let to = head.commit;
    for (const { worktree, revision } of order) {
      const obstacle = await this.obstacleTo(worktree, revision, parent, head);
      if (obstacle) throw refusal(`${worktree.name} cannot be merged. ${obstacle}`);
      if (to === worktree.base.commit) {
        to = revision;
        continue;
      }
      const [tree = '', ...conflicts] = await parent.git.names(
        ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', to, revision],
        { okCodes: [1] },
      );
      if (conflicts.length > 0)
        throw refusal(
          `${worktree.name} conflicts with what comes before it, in ${conflicts.slice(0, 5).join(', ')}.`,
        );
      to = await parent.commit(tree, [to, revision], `Merge ${worktree.branch}`);
    }
    return { from: head.commit, to };
  }

  private async obstacleTo(
    worktree: Worktree,
    revision: string,
    parent: Repository,
    head: Worktree['base'],
  ): Promise<string | undefined> {
    const { sealed, outcome, base, heads, workspace, agent } = worktree;
    if (outcome) return `It has been ${outcome}.`;
    if (sealed?.revision !== revision) return 'That is not its sealed revision. Review it again.';
    if (head.branch !== base.branch || !heads.includes(head.commit)) {
      return `The workspace has moved on from ${base.branch} at ${base.commit.slice(0, 12)}. Its work is on the branch ${worktree.branch}.`;
    }
    const own = await this.worktrees.repositoryOf(workspace);
    const later = (await own.head()).commit === revision ? await own.uncommitted() : 'its branch';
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

  private async afterMerging(merged: Worktree[], from: string, to: string): Promise<void> {
    const ids = new Set(merged.map(({ id }) => id));
    for (const other of this.worktrees.all()) {
      if (ids.has(other.id)) this.worktrees.save({ ...other, outcome: 'merged' });
      else if (other.heads.includes(from) && !other.outcome)
        this.worktrees.save({ ...other, heads: [...other.heads, to] });
    }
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
