import { ReinsError } from '../../../shared/errors';
import type { Workspace } from '../../core/sessions/workspaces';
import { assertSameFolder } from '../../platform/anchored';
import { Git } from '../../platform/git';
import type { Toolchain } from '../../platform/toolchain';

const NO_IDENTITY = {
  GIT_AUTHOR_NAME: 'Reins',
  GIT_AUTHOR_EMAIL: 'reins@localhost',
  GIT_COMMITTER_NAME: 'Reins',
  GIT_COMMITTER_EMAIL: 'reins@localhost',
};

/** With a fixed date, asking the same question again stores no new object. */
const STAND_IN = { ...NO_IDENTITY, GIT_AUTHOR_DATE: '@0 +0000', GIT_COMMITTER_DATE: '@0 +0000' };

/** The first few of them, for a message. */
export const someOf = (paths: string[]) =>
  paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');

export const refusal = (message: string) => new ReinsError('WORKTREE_REFUSED', message);

/** A workspace that is the top of a git work tree. */
export class Repository {
  private constructor(readonly git: Git) {}

  static async open(workspace: Workspace, toolchain: Toolchain, env: NodeJS.ProcessEnv): Promise<Repository> {
    assertSameFolder(workspace);
    const git = await Git.open(toolchain, workspace.root, env);
    const prefix = await git?.text(['rev-parse', '--show-prefix', '--verify', 'HEAD']).catch(() => undefined);
    if (!git || !prefix?.startsWith('\n'))
      throw refusal(`${workspace.root} is not the top of a git repository that has a commit.`);
    return new Repository(git);
  }

  /** `branch` is `HEAD` when there is none. */
  async head(): Promise<{ commit: string; branch: string }> {
    const [commit = '', branch = ''] = (
      await this.git.text(['rev-parse', 'HEAD', '--abbrev-ref', 'HEAD'])
    ).split('\n');
    return { commit, branch };
  }

  /** The files that are changed or untracked. */
  async uncommitted(): Promise<string[]> {
    const lines = await this.git.names([
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignore-submodules=all',
    ]);
    return lines.map((line) => line.slice(3));
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await this.git.text(['rev-list', '--max-count=1', commit, '--not', of, '--'])) === '';
  }

  /** The tree of `onto` with the changes from `base` to `revision`, whatever history lies between them. */
  async combine(
    onto: string,
    base: string,
    revision: string,
  ): Promise<{ tree: string; conflicts: string[] }> {
    // Git finds the base by itself. A stand-in that follows `base` directly makes it find this one.
    const ours = await this.git.text(['commit-tree', `${onto}^{tree}`, '-p', base, '-m', 'Stand-in'], {
      env: STAND_IN,
    });
    const [tree = '', ...conflicts] = await this.git.names(
      ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, revision],
      { okCodes: [1] },
    );
    return { tree, conflicts };
  }

  /** Whether HEAD has the changes from `base` to `revision`: merged, picked or squashed. */
  async holds(base: string, revision: string): Promise<boolean> {
    if (await this.isAncestor(revision, 'HEAD')) return true;
    const { tree, conflicts } = await this.combine('HEAD', base, revision);
    return conflicts.length === 0 && tree === (await this.git.text(['rev-parse', 'HEAD^{tree}']));
  }

  /** Under the user's name if git has one. No hook runs, since the commit holds what an agent wrote. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const named = await this.git.text(['var', 'GIT_COMMITTER_IDENT'], { okCodes: [128] });
    const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
    return this.git.text(args, { input: `${message}\n`, env: named ? {} : NO_IDENTITY });
  }
}
