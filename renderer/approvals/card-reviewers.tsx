import type { Card } from '../../shared/console/approvals';
import { describeRequirements } from '../../shared/team/requirements';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

const LIST = new Intl.ListFormat('en');

/** Whom a request needs, and who has approved. It is true both at the device and on the hub. */
export function CardReviewers({ card: { reviewers, remote } }: { card: Card }) {
  if (!reviewers) return undefined;
  const { needed, approvedBy, obstacle } = reviewers;
  const [only, ...others] = needed;
  // One person can count towards several groups, so only for a single one is the rest a plain number.
  const left = only && others.length === 0 ? only.count - approvedBy.length : 0;
  const rest = left > 0 ? ` ${left} more ${left === 1 ? 'is' : 'are'} needed.` : '';
  const names = LIST.format(approvedBy.map(({ name }) => name));
  return (
    <Notice tone={obstacle ? 'warn' : 'accent'}>
      <p>
        <strong>
          It needs <SafeText text={describeRequirements(needed)} />.
        </strong>{' '}
        {!remote?.mayApprove &&
          'They approve on the team’s hub. The device’s owner does not count, but can deny it.'}
      </p>
      <p>{names ? <SafeText text={`Approved so far by ${names}.${rest}`} /> : 'Nobody has approved yet.'}</p>
      {obstacle && <p>{obstacle}</p>}
    </Notice>
  );
}
