import './approvals.css';
import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import type { Card } from '../../shared/console/approvals';
import { useAddress } from '../console/navigation';
import { useConsole } from '../console/store';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { PickList } from '../ui/pick-list';
import { SafeText } from '../ui/safe-text';
import { Screen } from '../ui/screen';
import { TimeLeft } from '../ui/time';
import { ApprovalCard } from './approval-card';
import { type BarProps, DecisionBar } from './decision-bar';
import { keepDraftsOf } from './drafts';
import { NothingWaiting } from './nothing-waiting';
import { keepReceipt, LatestReceipt, Setbacks } from './receipts';
import { SettleOffer } from './settle-offer';
import { type Row, useQueue } from './use-queue';

export function ApprovalsScreen() {
  return (
    <Approvals Bar={DecisionBar}>
      <NothingWaiting />
    </Approvals>
  );
}

/** What differs between a device and a hub. */
interface ApprovalsProps {
  Bar: ComponentType<BarProps>;
  /** What is shown while nothing waits. */
  children: ReactNode;
}

export function Approvals(props: ApprovalsProps) {
  const cards = useConsole((state) => state.cards);
  return cards ? <Queue cards={cards} {...props} /> : <Screen title="Approvals">{undefined}</Screen>;
}

function Queue({ cards, Bar, children }: ApprovalsProps & { cards: Card[] }) {
  const { rows, shown, show, moveOn } = useQueue(cards);
  useEffect(() => keepDraftsOf(rows), [rows]);
  const onDecided = (card: Card) => {
    keepReceipt(card);
    moveOn(card.id);
  };

  const actions = (
    <>
      <LatestReceipt />
      {shown && <span className="muted waiting-count">{cards.length} waiting</span>}
    </>
  );
  return (
    <Screen
      title="Approvals"
      layout={shown ? 'split' : 'page'}
      actions={actions}
      notices={<Notices rows={rows} />}
    >
      {shown ? (
        <>
          <div className="split-list queue">
            <PickList label="Waiting requests" items={rows} selectedId={shown.id} onSelect={show}>
              {(row) => <QueueRow row={row} />}
            </PickList>
            <SettleOffer ruling="allow" cards={cards} onDecided={onDecided} />
            <SettleOffer ruling="deny" cards={cards} onDecided={onDecided} />
          </div>
          <ApprovalCard
            key={shown.id}
            Bar={Bar}
            card={shown}
            onDecided={onDecided}
            onMoveOn={() => moveOn(shown.id)}
          />
        </>
      ) : (
        children
      )}
    </Screen>
  );
}

function Notices({ rows }: { rows: Row[] }) {
  const linked = useAddress((address) => address.item);
  return (
    <>
      {linked && <DeadLink key={linked} id={linked} rows={rows} />}
      <Setbacks />
    </>
  );
}

/** Without this, another card would be taken for the one that a late click on a notification asked for. */
function DeadLink({ id, rows }: { id: string; rows: Row[] }) {
  const [isDead] = useState(!rows.some((row) => row.id === id));
  return (
    isDead &&
    !rows.some((row) => row.id === id) && (
      <Notice tone="neutral" action={<Link to={{ screen: 'approvals' }}>Dismiss</Link>}>
        The request that you came for is no longer waiting.
      </Notice>
    )
  );
}

function QueueRow({ row }: { row: Row }) {
  return (
    <>
      <div className="line queue-row">
        <strong className="grow truncate">
          <SafeText text={row.remote ? `${row.remote.owner.name}: ${row.agent}` : row.agent} />
        </strong>
        <RowState row={row} />
      </div>
      <div className={row.endedAt ? 'truncate ended' : 'truncate'}>
        <SafeText text={row.summary} />
      </div>
    </>
  );
}

function RowState({ row }: { row: Row }) {
  if (row.endedAt) return <Badge>Ended</Badge>;
  if (row.stale) return <Badge tone="warn">Stale</Badge>;
  if (row.remote?.ballot?.state === 'counted') return <Badge tone="good">You approved</Badge>;
  if (row.ruled === 'allow') return <Badge tone="good">Now allowed</Badge>;
  if (row.ruled === 'deny') return <Badge tone="bad">Now denied</Badge>;
  if (row.reviewers) return <Badge tone="accent">Needs reviewers</Badge>;
  if (row.waitingInPage) return <Badge tone="accent">Waiting in the page</Badge>;
  return (
    <span className="muted">
      <TimeLeft until={row.expiresAt} />
    </span>
  );
}
