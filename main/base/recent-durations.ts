import type { Clock } from '../../shared/clock';
import { MINUTE } from '../../shared/limits';

export const WINDOW = { ms: 5 * MINUTE, fewest: 5, most: 200 };

/** The 95th percentile of the last five minutes' durations, for each key. */
export class RecentDurations {
  private readonly samples = new Map<string, { at: number; ms: number }[]>();

  constructor(private readonly clock: Clock) {}

  add(key: string, ms: number): void {
    this.samples.set(key, [...this.recent(key).slice(1 - WINDOW.most), { at: this.clock.elapsed(), ms }]);
  }

  /** Undefined with too few samples to say. */
  p95(key: string): number | undefined {
    const sorted = this.recent(key)
      .map(({ ms }) => ms)
      .sort((a, b) => a - b);
    return sorted.length < WINDOW.fewest ? undefined : sorted[Math.ceil(sorted.length * 0.95) - 1];
  }

  private recent(key: string) {
    const since = this.clock.elapsed() - WINDOW.ms;
    return (this.samples.get(key) ?? []).filter(({ at }) => at > since);
  }
}
