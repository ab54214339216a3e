import type { WorktreeState } from '../../../shared/console/worktrees';
import { ReinsError } from '../../../shared/errors';
import { type Executor, type PersonContext, workspaceOf } from '../../core/gate/executor';
import type { Redactor } from '../../core/secrets/redactor';
import { copyDependencies, installedIn } from './dependencies';
import type { HandMerges } from './hand-merges';
import { refusal, someOf } from './repository';
import type { Worktree, Worktrees } from './worktrees';

const MOST_PER_AGENT = 4;

const describe = ({ id, name, branch, returned }: Worktree, state: WorktreeState) => ({
  handle: id,
  name,
  branch,
  state,
  comment: returned?.comment,
});

export const openWorktrees =
  (worktrees: Worktrees): Executor<'tool/worktree/open'> =>
  ({ names }, context) => {
    const parent = workspaceOf(context);
    const { agent } = context.session;
    return {
      summary: `open ${names.length === 1 ? 'the worktree' : 'the worktrees'} ${names.join(', ')}`,
      parts: [{ action: 'tool/worktree/open', kind: 'other', fields: {}, suggest: {} }],
      exclusive: true,
      async prepare() {
        const held = worktrees
          .all()
          .filter((worktree) => worktree.agent.id === agent.id && !worktree.outcome);
        if (held.length + names.length > MOST_PER_AGENT) {
          throw new ReinsError(
            'LIMIT_EXCEEDED',
            `An agent may have ${MOST_PER_AGENT} worktrees, and this one has ${held.length}. A person must merge or discard some.`,
          );
        }
        const repository = await worktrees.repositoryOf(parent);
        const dirty = await repository.uncommitted();
        const leftOut = dirty.length > 0 && `Uncommitted changes to ${someOf(dirty)}`;
        const installed = await installedIn(repository);
        const base = await repository.head();
        const rows: [string, string][] = [
          ['From', `${base.branch} at ${base.commit.slice(0, 12)}`],
          ['Kept in', worktrees.homeFor(parent)],
          ['Unasked in them', 'File edits and sandboxed commands. Your deny and ask rules still apply.'],
          ['Your workspace', 'Stays as it is until you review the result and merge it'],
        ];
        if (installed.length > 0) rows.push(['Copied into them', someOf(installed)]);
        if (leftOut) rows.push(['Not in them', leftOut]);
        return {
          preview: () => [{ kind: 'facts', rows }],
          basis: { state: JSON.stringify(base) },
          async run({ signal }) {
            const opened: Worktree[] = [];
            try {
              for (const name of names) {
                const worktree = await worktrees.create(name, context.session, parent, repository, base);
                opened.push(worktree);
                await copyDependencies(repository, await worktrees.repositoryOf(worktree.workspace), signal);
              }
            } catch (error) {
              await Promise.allSettled(
                opened.map((worktree) => worktrees.remove(worktree, 'discarded', true)),
              );
              throw error;
            }
            return {
              data: {
                worktrees: opened.map((worktree) => describe(worktree, 'open')),
                ...(leftOut && {
                  message: `${leftOut} stay in the workspace, and are not in the worktrees.`,
                }),
              },
            };
          },
        };
      },
    };
  };

export const listWorktrees =
  (worktrees: Worktrees, handMerges: HandMerges): Executor<'tool/worktree/list'> =>
  (_, { session }) => ({
    summary: 'list its worktrees',
    parts: [{ action: 'tool/worktree/list', kind: 'read', fields: {} }],
    prepare: () => ({
      async run() {
        const own = worktrees.all().filter(({ agent }) => agent.id === session.agent.id);
        const described = own.map(async (worktree) => describe(worktree, await handMerges.stateOf(worktree)));
        return { data: { worktrees: await Promise.all(described) } };
      },
    }),
  });

/** It acts within the worktree that it names, so it takes that one's lock, and runs unasked like an edit there. */
export const finishWorktree =
  (
    worktrees: Worktrees,
    redactor: Redactor,
    announce: (worktree: Worktree, message: string) => void,
  ): Executor<'tool/worktree/finish'> =>
  ({ within, message: written }, { session }) => {
    const worktree = worktrees.get(within, session.agent);
    const message = redactor.maskFor(worktree.parent.root)(written);
    async function run() {
      const repository = await worktrees.repositoryOf(worktree.workspace);
      const { git } = repository;
      // Not `git add`, which would run git, and so its configuration, inside any repository that the agent had made.
      const changed = await git.names(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
      const nested = changed.find((path) => path.endsWith('/'));
      if (nested) throw refusal(`${nested} is a repository of its own. Remove its .git first.`);
      await git.bytes(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], {
        input: changed.join('\0'),
      });
      const tree = await git.text(['write-tree']);
      if (tree === (await git.text(['rev-parse', `${worktree.base.commit}^{tree}`])))
        throw refusal('Nothing has changed in this worktree, so there is nothing to seal.');

      const revision = await repository.commit(tree, [worktree.base.commit], message);
      await git.bytes(['update-ref', `refs/heads/${worktree.branch}`, revision]);
      announce(
        worktrees.save({
          ...worktrees.get(within, session.agent),
          sealed: { revision, message },
          returned: undefined,
        }),
        message,
      );
      return { data: { revision, message: 'It is sealed. A person will review it; no tool can merge it.' } };
    }
    return {
      summary: `seal the worktree ${worktree.name}`,
      parts: [{ action: 'tool/worktree/finish', kind: 'edit', fields: {} }],
      exclusive: true,
      prepare: () => ({ preview: () => [{ kind: 'code', label: 'Commit message', text: message }], run }),
    };
  };

export const sendBackWorktree =
  (worktrees: Worktrees, redactor: Redactor): Executor<'tool/worktree/send-back', PersonContext> =>
  ({ handle, revision, comment: written }) => {
    const { name, parent } = worktrees.get(handle);
    const comment = redactor.maskFor(parent.root)(written);
    function run() {
      const worktree = worktrees.get(handle);
      if (worktree.outcome) throw refusal(`The worktree ${name} has been ${worktree.outcome}.`);
      if (worktree.sealed?.revision !== revision)
        throw refusal(
          `${name} has been ${worktree.sealed ? 'sealed again. Review it again' : 'sent back already'}.`,
        );
      worktrees.save({ ...worktree, sealed: undefined, returned: { comment } });
      return {};
    }
    return {
      summary: `send back the worktree ${name}`,
      parts: [],
      exclusive: true,
      prepare: () => ({ preview: () => [{ kind: 'code', label: 'Comment', text: comment }], run }),
    };
  };

export const discardWorktree =
  (worktrees: Worktrees): Executor<'tool/worktree/discard', PersonContext> =>
  ({ handle }) => {
    const worktree = worktrees.get(handle);
    const run = async () => {
      await worktrees.remove(worktree, worktree.outcome ?? 'discarded', true);
      return {};
    };
    const rows: [string, string][] = [['Sealed commit', worktree.sealed?.revision ?? 'None']];
    return {
      summary: `discard the worktree ${worktree.name}`,
      parts: [],
      exclusive: true,
      prepare: () => ({ preview: () => [{ kind: 'facts', rows }], run }),
    };
  };
