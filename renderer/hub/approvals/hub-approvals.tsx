import { CheckCheck } from 'lucide-react';
import type { HubStatus } from '../../../shared/console/hub/people';
import { Approvals } from '../../approvals/approvals-screen';
import { showScreen } from '../../console/store';
import { Button } from '../../ui/button';
import { EmptyState } from '../../ui/empty-state';
import { BallotBar } from './ballot-bar';

export function HubApprovals({ hub: { me } }: { hub: HubStatus }) {
  return (
    <Approvals Bar={BallotBar}>
      <EmptyState
        icon={CheckCheck}
        title="Nothing is waiting"
        actions={<Button onClick={() => showScreen('devices')}>See devices</Button>}
      >
        Requests from your own devices appear here
        {me.role === 'member' ? '.' : ', and so do those that a rule asks you to review.'}
      </EmptyState>
    </Approvals>
  );
}
