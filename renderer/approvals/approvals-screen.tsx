import './approvals.css';
import { useState } from 'react';
import type { Card } from '../../shared/console/approvals';
import { useConsole } from '../console/store';
import { Badge } from '../ui/badge';
import { PickList } from '../ui/pick-list';
import { SafeText } from '../ui/safe-text';
import { Screen } from '../ui/screen';
import { TimeLeft } from '../ui/time';
import { ApprovalCard } from './approval-card';
import { NothingWaiting } from './nothing-waiting';

export function ApprovalsScreen() {
  const cards = useConsole((state) => state.cards);
  const [selectedId, select] = useState<string>();
  // Arrivals join the end of the queue, so they never replace the card that is being read.
  const shown = cards?.find(({ id }) => id === selectedId) ?? cards?.[0];

  if (!cards || !shown) return <Screen title="Approvals">{cards && <NothingWaiting />}</Screen>;
  return (
    <Screen title="Approvals" layout="split" actions={<span className="muted">{cards.length} waiting</span>}>
      <div className="split-list">
        <PickList label="Waiting requests" items={cards} selectedId={shown.id} onSelect={select}>
          {(card) => <QueueRow card={card} />}
        </PickList>
      </div>
      <ApprovalCard key={shown.id} card={shown} />
    </Screen>
  );
}

function QueueRow({ card }: { card: Card }) {
  return (
    <>
      <div className="line">
        <strong className="grow truncate">
          <SafeText text={card.agent} />
        </strong>
        {card.stale ? (
          <Badge tone="warn">Stale</Badge>
        ) : card.waitingInPage ? (
          <Badge tone="accent">Waiting in the page</Badge>
        ) : (
          <span className="muted">
            <TimeLeft until={card.expiresAt} />
          </span>
        )}
      </div>
      <div className="truncate">
        <SafeText text={card.summary} />
      </div>
    </>
  );
}
