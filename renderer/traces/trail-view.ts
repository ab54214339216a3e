import { create } from 'zustand';
import type { OpenBundle } from '../../shared/console/traces';
import type { TraceFilter } from '../../shared/trace-filter';
import type { PeriodChoice } from './periods';

export const TABS = ['Actions', 'Events', 'Overview'] as const;

/** What the auditor is looking at. It outlives the screen, so that answering a request loses nothing. */
interface TrailView {
  tab: (typeof TABS)[number];
  filter: TraceFilter;
  period: PeriodChoice;
  /** How often the filters were cleared, which empties the fields that hold their own text. */
  cleared: number;
  openId?: string;
  bundle?: OpenBundle;
}

export const useTrailView = create<TrailView>(() => ({
  tab: 'Actions',
  filter: {},
  period: { name: 'any' },
  cleared: 0,
}));

export const openTrace = (openId?: string) => useTrailView.setState({ openId });

export const narrow = (change: TraceFilter) =>
  useTrailView.setState(({ filter }) => ({ filter: { ...filter, ...change } }));

export const clearFilters = () =>
  useTrailView.setState(({ cleared }) => ({ filter: {}, period: { name: 'any' }, cleared: cleared + 1 }));

export function showBundle(bundle?: OpenBundle): void {
  useTrailView.setState({ bundle, openId: undefined, tab: 'Actions' });
  clearFilters();
}

export const isNarrowed = (filter: TraceFilter) => JSON.stringify(filter) !== '{}';

/** Whether questions go to the open bundle, which never changes, instead of this Reins' own trail. */
export const useIsBundle = () => useTrailView((view) => view.bundle !== undefined);
