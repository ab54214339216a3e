import { ReinsError } from '../../../shared/errors';
import type { Workspace } from '../../core/sessions/workspaces';
import { Folder } from '../../platform/anchored';
import { Git } from '../../platform/git';
import type { Toolchain } from '../../platform/toolchain';

const NO_IDENTITY = {
  GIT_AUTHOR_NAME: 'Reins',
  GIT_AUTHOR_EMAIL: 'reins@localhost',
  GIT_COMMITTER_NAME: 'Reins',
  GIT_COMMITTER_EMAIL: 'reins@localhost',
};

export const refusal = (message: string) => new ReinsError('WORKTREE_REFUSED', message);

/** A workspace that is the top of a git work tree. */
export class Repository {
  private constructor(readonly git: Git) {}

  static async open(workspace: Workspace, toolchain: Toolchain, env: NodeJS.ProcessEnv): Promise<Repository> {
    Folder.root(workspace).close();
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

  /** The first few files that are changed or untracked. Empty if it is clean. */
  async uncommitted(): Promise<string> {
    const lines = await this.git.names([
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=normal',
      '--ignore-submodules=all',
    ]);
    return lines
      .slice(0, 5)
      .map((line) => line.slice(3))
      .join(', ');
  }

  /** Under the user's name if git has one. No hook runs, since the commit holds what an agent wrote. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const named = await this.git.text(['var', 'GIT_COMMITTER_IDENT'], { okCodes: [128] });
    const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
    return this.git.text(args, { input: `${message}\n`, env: named ? {} : NO_IDENTITY });
  }
}
