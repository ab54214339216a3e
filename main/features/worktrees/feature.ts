import type { worktreeMethods } from '../../../shared/console/worktrees';
import { createIntent, type Intent } from '../../../shared/intent';
import type { Person } from '../../../shared/trace';
import type { Handlers } from '../../core/console/handlers';
import { type Feature, inWorkspace } from '../../core/features';
import { maskAll } from '../../core/secrets/redactor';
import type { Needs } from '../services';
import { Merger } from './merger';
import { discardWorktree, finishWorktree, listWorktrees, openWorktrees } from './worktree-tools';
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
  >,
): Feature {
  const { host, redactor, gate, policyFor, changes } = needs;
  const worktrees = new Worktrees(needs, changes.notifier('worktrees'));
  const merger = new Merger(worktrees, policyFor);
  const announceSealed = ({ agent, name }: Worktree, message: string) =>
    host.notify({
      title: 'Ready for review',
      body: `${agent.name} has finished ${name}: ${message.split('\n', 1).join()}`,
      to: { screen: 'worktrees' },
    });
  const perform = async (intent: Intent, by: Person, handle = '') => {
    const { parent, sessionId } = worktrees.get(handle);
    await gate.perform({ intent, by, workspace: parent, sessionId });
  };

  const methods: Handlers<typeof worktreeMethods> = {
    worktrees: () => worktrees.views(),
    async worktreeReview({ handle }) {
      const worktree = worktrees.get(handle);
      return maskAll(await merger.review(worktree), redactor.maskFor(worktree.parent.root));
    },
    mergeWorktrees: (params, by) =>
      perform(createIntent('tool/worktree/merge', params), by, params.worktrees[0]?.handle),
    discardWorktree: (params, by) =>
      perform(createIntent('tool/worktree/discard', params), by, params.handle),
  };
  return {
    actions: {
      'tool/worktree/open': { reins: openWorktrees(worktrees) },
      'tool/worktree/list': { reins: listWorktrees(worktrees) },
      'tool/worktree/finish': { reins: finishWorktree(worktrees, redactor, announceSealed) },
      'tool/worktree/merge': { person: merger.merge },
      'tool/worktree/discard': { person: discardWorktree(worktrees) },
    },
    offers: inWorkspace,
    places: worktrees,
    methods,
  };
}
