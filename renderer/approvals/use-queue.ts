import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Card } from '../../shared/console/approvals';
import { SECOND } from '../../shared/limits';
import { useAddress } from '../console/navigation';
import { tabStorage } from '../console/tab-storage';
import { commentOn } from './drafts';

export interface Row extends Card {
  /** When it was seen to have ended. */
  endedAt?: number;
}

interface Queue {
  rows: Row[];
  shownId?: string;
  /** Cards that the person has moved on from. A list that was fetched just before may still have them. */
  left: string[];
}

/** Long enough to have seen that the last card ended, after which the screen is as good as empty. */
const NOTICED_MS = 5 * SECOND;
const MOST_ENDED = 50;

/** The card to come back to, after a look at another screen or a reload. */
const place = create<{ shownId?: string }>()(
  persist(() => ({}), { name: 'reins.card', storage: tabStorage() }),
);

const isWaiting = ({ endedAt }: Row) => endedAt === undefined;

/** The queue as the person sees it. A card that ends keeps its place, and stays shown, until they move on. */
export function useQueue(cards: Card[]) {
  const address = useAddress();
  const [seen, setSeen] = useState({ cards, address });
  const [queue, setQueue] = useState<Queue>(() => {
    const asLeft = followLink(updated({ rows: [], left: [] }, cards), place.getState().shownId);
    return followLink(asLeft, address.item);
  });
  const { shownId } = queue;
  useEffect(() => void place.setState({ shownId }), [shownId]);
  if (seen.cards !== cards || seen.address !== address) {
    const next = updated(queue, cards);
    setSeen({ cards, address });
    setQueue(seen.address === address ? next : followLink(next, address.item));
  }
  return {
    rows: queue.rows,
    shown: queue.rows.find(({ id }) => id === shownId),
    show: (id: string) => setQueue((now) => showing(now, id)),
    /** Leaves this card for the one after it. If the person has already gone elsewhere, they stay there. */
    moveOn: (id: string) => setQueue((now) => without(now, id)),
  };
}

/** Arrivals join the end, so they never move a row. */
function updated({ rows: before, shownId, left }: Queue, cards: Card[]): Queue {
  const now = Date.now();
  const fresh = new Map<string, Row>(cards.map((card) => [card.id, card]));
  const kept = before.map((row) => fresh.get(row.id) ?? { endedAt: now, ...row });
  const arrivals = cards.filter(({ id }) => !left.includes(id) && !before.some((row) => row.id === id));
  const tooOld = kept.filter((row) => !isWaiting(row) && row.id !== shownId).slice(0, -MOST_ENDED);
  const queue = {
    rows: [...kept.filter((row) => !tooOld.includes(row)), ...arrivals],
    shownId,
    left: left.filter((id) => fresh.has(id)),
  };

  const shown = kept.find(({ id }) => id === shownId);
  if (!shown) return showing(queue, after(queue));
  if (shown.endedAt === undefined || commentOn(shown.id)) return queue;
  const wasIdle = arrivals.length > 0 && !kept.some(isWaiting) && now - shown.endedAt > NOTICED_MS;
  // A request that waited in a page was answered there, which is moving on.
  return wasIdle || shown.waitingInPage ? showing(queue, after(queue)) : queue;
}

function without(queue: Queue, id: string): Queue {
  const { rows, shownId } = queue.shownId === id ? showing(queue, after(queue)) : queue;
  return { rows: rows.filter((row) => row.id !== id), shownId, left: [...queue.left, id] };
}

/** A link to the screen itself leaves a card that has ended. */
function followLink(queue: Queue, id: string | undefined): Queue {
  if (queue.rows.some((row) => row.id === id)) return showing(queue, id);
  const stays = queue.rows.some((row) => row.id === queue.shownId && isWaiting(row));
  return stays ? queue : showing(queue, after(queue));
}

function showing({ rows, left }: Queue, shownId: string | undefined): Queue {
  return { rows: rows.filter((row) => isWaiting(row) || row.id === shownId), shownId, left };
}

/** The next card that waits or, at the end of the queue, the nearest before. */
function after({ rows, shownId }: Queue): string | undefined {
  const at = rows.findIndex(({ id }) => id === shownId);
  return (rows.slice(at + 1).find(isWaiting) ?? rows.slice(0, Math.max(at, 0)).findLast(isWaiting))?.id;
}
