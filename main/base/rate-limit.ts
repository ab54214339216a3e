import { LRUCache } from 'lru-cache';
import type { Clock } from '../../shared/clock';

/** Counts events for each key over a sliding window. */
export class RateLimit {
  private readonly times = new LRUCache<string, number[]>({ max: 10_000 });

  constructor(
    private readonly most: number,
    private readonly windowMs: number,
    private readonly clock: Clock,
  ) {}

  /** How long until another is allowed: 0 if one is now. */
  waitMs(key: string): number {
    const times = this.times.get(key) ?? [];
    const oldest = times.length < this.most ? undefined : times[0];
    return oldest === undefined ? 0 : Math.max(0, Math.ceil(oldest + this.windowMs - this.clock.elapsed()));
  }

  count(key: string): void {
    this.times.set(key, [...(this.times.get(key) ?? []), this.clock.elapsed()].slice(-this.most));
  }

  /** Counts one if it is allowed. */
  take(key: string): boolean {
    const allowed = this.waitMs(key) === 0;
    if (allowed) this.count(key);
    return allowed;
  }
}
