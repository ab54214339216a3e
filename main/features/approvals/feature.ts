import type { approvalMethods } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import type { Parts } from '../../control-plane';
import type { Handlers } from '../../core/console/handlers';

export function approvalHandlers({
  approvals,
  preferences,
  person,
}: Parts): Handlers<typeof approvalMethods> {
  return {
    approvals: () => approvals.cards(),
    approvalPreview: ({ id }) => approvals.preview(id),
    decide({ id, outcome, comment, choice, remember }) {
      // The gate would refuse it anyway, and the request would be lost.
      if (outcome === 'approved' && preferences.paused) {
        throw new ReinsError('PAUSED', 'All agents are paused. Resume them to approve this.');
      }
      if (outcome === 'approved' && remember) approvals.remember(id, remember, person());
      return {
        decided: approvals.decide(id, { outcome, comment: comment || undefined, choice, ...person() }),
      };
    },
  };
}
