import type { approvalMethods } from '../../../shared/console/approvals';
import type { Topic } from '../../../shared/console/contract';
import type { Approvals } from '../../core/approvals/approvals';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';

/** A change to any of these may settle a request that is waiting. `agents` covers their modes. */
const SETTLING: Topic[] = ['rules', 'grants', 'agents'];

export function startApprovals(
  { changes, lateComments }: Needs<'changes' | 'lateComments'>,
  approvals: Approvals,
): Feature {
  const methods: Handlers<typeof approvalMethods> = {
    approvals: () => approvals.cards(),
    approvalPreview: ({ id }) => approvals.preview(id),
    approvalEnding: ({ id }) => approvals.ending(id) ?? null,
    async decide({ id, outcome, comment, choice, ...extras }, by) {
      const decision = { outcome, comment: comment || undefined, choice, ...by };
      return { decided: await approvals.decide(id, decision, extras) };
    },
  };
  return {
    methods,
    newsFor: (session) => lateComments.take(session),
    open() {
      changes.subscribe((event) => {
        if (event.type === 'changed' && SETTLING.includes(event.topic)) approvals.check();
      });
    },
  };
}
