import type { worktreeMethods, WorktreeView } from '../../../shared/console/worktrees';
import { createIntent, type Intent } from '../../../shared/intent';
import type { Person } from '../../../shared/trace';
import type { Handlers } from '../../core/console/handlers';
import { type Feature, inWorkspace } from '../../core/features';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { HandMerges } from './hand-merges';
import { Merger } from './merger';
import {
  discardWorktree,
  finishWorktree,
  listWorktrees,
  openWorktrees,
  sendBackWorktree,
} from './worktree-tools';
import { type Worktree, Worktrees } from './worktrees';

export function startWorktrees(
  needs: Needs<
    | 'host'
    | 'env'
    | 'clock'
    | 'toolchain'
    | 'dataFolder'
    | 'state'
    | 'redactor'
    | 'changes'
    | 'policyFor'
    | 'gate'
    | 'aside'
  >,
  { observer }: History,
): Feature {
  const { host, redactor, gate, policyFor, changes } = needs;
  const refresh = changes.notifier('worktrees');
  const worktrees = new Worktrees(needs, () => {
    handMerges.follow();
    refresh();
  });
  const handMerges: HandMerges = new HandMerges(worktrees, refresh);
  const merger = new Merger(worktrees, policyFor, observer, needs.aside);
  const announceSealed = ({ agent, name }: Worktree, message: string) =>
    host.notify({
      title: 'Ready for review',
      body: `${agent.name} has finished ${name}: ${message.split('\n', 1).join()}`,
      to: { screen: 'worktrees' },
    });
  const perform = (intent: Intent, by: Person, handle = '') => {
    const { parent, sessions } = worktrees.get(handle);
    return gate.perform({ intent, by, workspace: parent, sessionId: sessions?.at(-1)?.id });
  };
  const viewOf = async (worktree: Worktree): Promise<WorktreeView> => {
    const {
      id,
      name,
      agent,
      sessions = [],
      parent,
      workspace,
      branch,
      openedAt,
      sealed,
      returned,
    } = worktree;
    return {
      ...{ handle: id, name, agent: agent.name, sessions, workspace: parent.root, root: workspace.root },
      ...{ branch, openedAt, ...sealed, comment: returned?.comment },
      state: await handMerges.stateOf(worktree),
    };
  };

  const methods: Handlers<typeof worktreeMethods> = {
    worktrees: () =>
      Promise.all(
        worktrees
          .all()
          .filter(({ removed }) => !removed)
          .map(viewOf),
      ),
    async worktreeReview({ handle }) {
      const worktree = worktrees.get(handle);
      const review = await merger.review(worktree);
      return (await redactor.maskWhenReady(worktree.parent.root)).all(review);
    },
    async mergeWorktrees(params, by) {
      const { commit, branch } = await perform(
        createIntent('tool/worktree/merge', params),
        by,
        params.worktrees[0]?.handle,
      );
      return { commit: String(commit), branch: String(branch) };
    },
    async sendBackWorktree(params, by) {
      await perform(createIntent('tool/worktree/send-back', params), by, params.handle);
    },
    async discardWorktree(params, by) {
      await perform(createIntent('tool/worktree/discard', params), by, params.handle);
    },
  };
  return {
    actions: {
      'tool/worktree/open': { reins: openWorktrees(worktrees) },
      'tool/worktree/list': { reins: listWorktrees(worktrees, handMerges) },
      'tool/worktree/finish': { reins: finishWorktree(worktrees, redactor, announceSealed) },
      'tool/worktree/merge': { person: merger.merge },
      'tool/worktree/send-back': { person: sendBackWorktree(worktrees, redactor) },
      'tool/worktree/discard': { person: discardWorktree(worktrees) },
    },
    offers: inWorkspace,
    places: worktrees,
    methods,
    newsFor: (session) => worktrees.takeComments(session),
    open: () => handMerges.follow(),
    close: () => handMerges.close(),
  };
}
