import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { MOST_COUNTED_ON_HUB, type OpenBundle } from '../../shared/console/traces';
import { count } from '../../shared/count';
import { conditionsOf, type ExportFormat, type TraceFilter } from '../../shared/trace-filter';
import { goTo, useAddress } from '../console/navigation';
import { mayCall } from '../console/store';
import { tabStorage } from '../console/tab-storage';
import type { PeriodChoice } from './periods';

export const TABS = ['Actions', 'Events', 'Overview'] as const;

/** What the auditor is looking at. It outlives the screen and a reload, so that answering a request loses nothing. */
interface TrailView {
  tab: (typeof TABS)[number];
  filter: TraceFilter;
  period: PeriodChoice;
  /** How often the filters were cleared, which empties the fields that hold their own text. */
  cleared: number;
  /** It follows the address while Traces is on screen. */
  openId?: string;
  bundle?: OpenBundle;
  exportFormat: ExportFormat;
  exportsContent: boolean;
  /** The export that was started here, and not in another tab. */
  exportId?: string;
}

export const useTrailView = create<TrailView>()(
  persist(
    (): TrailView => ({
      tab: 'Actions',
      filter: {},
      period: { name: 'any' },
      cleared: 0,
      exportFormat: 'html',
      exportsContent: true,
      openId: useAddress.getState().screen === 'traces' ? useAddress.getState().item : undefined,
    }),
    {
      name: 'reins.trail',
      storage: tabStorage(),
      partialize: ({ tab, filter, period, bundle }) => ({ tab, filter, period, bundle }),
    },
  ),
);

useAddress.subscribe(({ screen, item }, before) => {
  if (screen !== 'traces' || item === lastOpenTrace()) return;
  // A link from another screen names a trace of this Reins, never one in a bundle.
  if (item && before.screen !== 'traces') useTrailView.setState({ bundle: undefined });
  useTrailView.setState({ openId: item, ...(item && { tab: 'Actions' }) });
});

export const lastOpenTrace = () => useTrailView.getState().openId;

/** Going from one trace to the next is a single step for Back. */
export const openTrace = (item?: string) =>
  goTo({ screen: 'traces', item }, { replace: Boolean(item && lastOpenTrace()) });

export const narrow = (change: TraceFilter) =>
  useTrailView.setState(({ filter }) => ({ filter: { ...filter, ...change } }));

export const clearFilters = () =>
  useTrailView.setState(({ cleared }) => ({ filter: {}, period: { name: 'any' }, cleared: cleared + 1 }));

/** Goes to Traces from another screen, with only this filter. */
export function showTracesOf(filter: TraceFilter): void {
  clearFilters();
  useTrailView.setState({ filter, tab: 'Actions' });
  openTrace();
}

/** Words for what `traceCount` gives. */
export const countTraces = (total: number) =>
  total > MOST_COUNTED_ON_HUB && mayCall('trailAlerts')
    ? `More than ${count(MOST_COUNTED_ON_HUB, 'trace')}`
    : count(total, 'trace');

export function showBundle(bundle?: OpenBundle): void {
  useTrailView.setState({ bundle, tab: 'Actions' });
  openTrace();
  clearFilters();
}

export const isNarrowed = (filter: TraceFilter) => conditionsOf(filter).length > 0;

/** The id of the bundle that questions go to, which never changes. Without one, they go to this Reins' own trail. */
export const useBundleId = () => useTrailView((view) => view.bundle?.id);

export const useIsBundle = () => useBundleId() !== undefined;
