import type { Clock } from '../../shared/clock';
import { DAY } from '../../shared/limits';

/** Ends things when their time is up: by one timer, and again on `sweep`, since timers stand still in sleep. */
export class ExpiryTimer<T extends { expiresAt: number }> {
  private cancel?: () => void;
  private closed = false;

  constructor(
    private readonly clock: Clock,
    private readonly items: () => T[],
    private readonly lapse: (item: T) => void,
  ) {}

  /** Call it before relying on the items, and after adding one. */
  sweep(): void {
    if (this.closed) return;
    const now = this.clock.now();
    // Looked up afresh each time, since one's end can end another.
    for (let due; (due = this.items().find(({ expiresAt }) => expiresAt <= now));) this.lapse(due);
    const next = this.items().reduce((soonest, { expiresAt }) => Math.min(soonest, expiresAt), Infinity);
    this.cancel?.();
    if (next < Infinity) this.cancel = this.clock.after(Math.min(next - now, DAY), () => this.sweep());
  }

  close(): void {
    this.closed = true;
    this.cancel?.();
  }
}
