import type { worktreeMethods } from '../../../shared/console/worktrees';
import { createIntent } from '../../../shared/intent';
import type { Parts } from '../../control-plane';
import { maskAll } from '../../core/secrets/redactor';
import type { Handlers } from '../../core/console/handlers';

export function worktreeHandlers({
  worktrees,
  merger,
  calls,
  redactor,
  person,
}: Parts): Handlers<typeof worktreeMethods> {
  const parentOf = (handle = '') => worktrees.get(handle).parent;
  return {
    worktrees: () => worktrees.views(),
    worktreeReview: async ({ handle }) =>
      maskAll(await merger.review(worktrees.get(handle)), redactor.maskFor(parentOf(handle).root)),
    mergeWorktrees: (params) =>
      calls.perform(
        createIntent('tool/worktree/merge', params),
        parentOf(params.worktrees[0]?.handle),
        person(),
      ),
    discardWorktree: (params) =>
      calls.perform(createIntent('tool/worktree/discard', params), parentOf(params.handle), person()),
  };
}
