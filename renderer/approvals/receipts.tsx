import { useEffect } from 'react';
import { create } from 'zustand';
import type { Card } from '../../shared/console/approvals';
import { onDevice } from '../../shared/trace-key';
import { useConsole } from '../console/store';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { outcomeOf } from './outcome';

const MOST_FOLLOWED = 20;

/** The cards that were decided here: the latest, and those that may yet turn out not to run. */
const useReceipts = create<{ latest?: Card; followed: Card[] }>(() => ({ followed: [] }));

export function keepReceipt(card: Card): void {
  useReceipts.setState(({ followed }) => ({
    latest: card,
    followed: [...followed, card].slice(-MOST_FOLLOWED),
  }));
}

function stopFollowing(id: string): void {
  useReceipts.setState(({ followed }) => ({ followed: followed.filter((card) => card.id !== id) }));
}

export function useOutcome(id: string) {
  const ending = useQuery('approvalEnding', { id }).data;
  const paused = useConsole((state) => state.status?.paused ?? false);
  const work = useQuery('pausedWork', {}, { live: paused }).data;
  const isHeld = work?.some((each) => each.id === id && each.state !== 'running') ?? false;
  return ending ? { ...outcomeOf(ending, isHeld), ending } : undefined;
}

/** One line for the screen's header, where it moves nothing. */
export function LatestReceipt() {
  const card = useReceipts((state) => state.latest);
  return (
    <div className="receipt line grow" role="status" aria-label="Your last decision">
      {card && <Receipt card={card} />}
    </div>
  );
}

function Receipt({ card }: { card: Card }) {
  const outcome = useOutcome(card.id);
  if (!outcome) return undefined;
  const trace = card.remote ? onDevice(card.remote.approval, card.remote.device.id) : card.id;
  const summary = <SafeText text={card.summary} />;
  return (
    <>
      <Badge tone={outcome.tone}>{outcome.headline}</Badge>
      <span className="truncate">
        {card.intent ? <Link to={{ screen: 'traces', item: trace }}>{summary}</Link> : summary}
      </span>
      <span className="truncate muted">
        <SafeText text={outcome.detail} />
      </span>
    </>
  );
}

/** An approval that came to nothing after the person had moved on is told until they dismiss it. */
export function Setbacks() {
  return useReceipts((state) => state.followed).map((card) => <Setback key={card.id} card={card} />);
}

function Setback({ card: { id, agent, summary } }: { card: Card }) {
  const outcome = useOutcome(id);
  const isSettled = outcome?.ending.result !== undefined && !outcome.isSetback;
  useEffect(() => {
    if (isSettled) stopFollowing(id);
  }, [isSettled, id]);
  return (
    outcome?.isSetback && (
      <Notice tone="warn" action={<Button onClick={() => stopFollowing(id)}>Dismiss</Button>}>
        <strong>{outcome.headline}:</strong> <SafeText text={`${agent}, to ${summary}. ${outcome.detail}`} />
      </Notice>
    )
  );
}
