import type { Clock } from '../../../shared/clock';
import { MINUTE } from '../../../shared/limits';
import type { Trail } from './trail';

/** Records failed authentication. The first at an entry is recorded at once, and a flood as one count a minute. */
export class FailedAttempts {
  private readonly windows = new Map<string, { further: number; cancel: () => void }>();

  constructor(
    private readonly trail: Trail,
    private readonly clock: Clock,
  ) {}

  /** `entry` is one of a few fixed names, and never holds what was sent. */
  note(entry: string): void {
    const window = this.windows.get(entry);
    if (window) window.further++;
    else this.record(entry, 1);
  }

  close(): void {
    for (const [entry, { further }] of [...this.windows]) if (further > 0) this.record(entry, further);
    for (const { cancel } of this.windows.values()) cancel();
  }

  private record(entry: string, count: number): void {
    const times = count === 1 ? 'once' : `${count} times`;
    this.trail.note({
      type: 'auth.failed',
      summary: `Authentication failed ${times} at ${entry}.`,
      after: { count },
    });
    this.windows.get(entry)?.cancel();
    const cancel = this.clock.after(MINUTE, () =>
      window.further > 0 ? this.record(entry, window.further) : this.windows.delete(entry),
    );
    const window = { further: 0, cancel };
    this.windows.set(entry, window);
  }
}
