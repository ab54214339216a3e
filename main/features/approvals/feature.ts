import type { approvalMethods } from '../../../shared/console/approvals';
import type { Approvals } from '../../core/approvals/approvals';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';

export function startApprovals(approvals: Approvals): Feature {
  const methods: Handlers<typeof approvalMethods> = {
    approvals: () => approvals.cards(),
    approvalPreview: ({ id }) => approvals.preview(id),
    decide({ id, outcome, comment, choice, remember }, by) {
      if (outcome === 'approved' && remember) approvals.remember(id, remember, by);
      return {
        decided: approvals.decide(id, { outcome, comment: comment || undefined, choice, ...by }),
      };
    },
  };
  return { methods };
}
