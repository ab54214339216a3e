import type { approvalMethods } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import type { Approvals } from '../../core/approvals/approvals';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';

export function startApprovals({ preferences }: Needs<'preferences'>, approvals: Approvals): Feature {
  const methods: Handlers<typeof approvalMethods> = {
    approvals: () => approvals.cards(),
    approvalPreview: ({ id }) => approvals.preview(id),
    decide({ id, outcome, comment, choice, remember }, by) {
      // The gate would refuse it anyway, and the request would be lost.
      if (outcome === 'approved' && preferences.paused) {
        throw new ReinsError('PAUSED', 'All agents are paused. Resume them to approve this.');
      }
      if (outcome === 'approved' && remember) approvals.remember(id, remember, by);
      return {
        decided: approvals.decide(id, { outcome, comment: comment || undefined, choice, ...by }),
      };
    },
  };
  return { methods };
}
