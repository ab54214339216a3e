import { create } from 'zustand';
import type { Entered } from './card-form';
import { persist } from 'zustand/middleware';
import { tabStorage } from '../console/tab-storage';
import type { Remembering } from './remember-choice';

/** What a person has entered on a card that they have not yet decided. */
interface Draft {
  comment?: string;
  choice?: string;
  entered?: Entered;
  remembering?: Remembering;
  takesOffer?: boolean;
}

const NOTHING: Draft = {};

/** By card. They outlast a look at another card or screen, and a reload. */
const useDrafts = create<Partial<Record<string, Draft>>>()(
  persist(() => ({}), { name: 'reins.drafts', storage: tabStorage() }),
);

export function useDraft(id: string): [Draft, (change: Draft) => void] {
  return [
    useDrafts((drafts) => drafts[id] ?? NOTHING),
    (change) => useDrafts.setState((drafts) => ({ [id]: { ...drafts[id], ...change } })),
  ];
}

export const commentOn = (id: string) => useDrafts.getState()[id]?.comment?.trim() || undefined;

export function keepDraftsOf(cards: { id: string }[]): void {
  const drafts = useDrafts.getState();
  useDrafts.setState(Object.fromEntries(cards.map(({ id }) => [id, drafts[id]])), true);
}
