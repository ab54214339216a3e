import type { Clock } from '../../shared/clock';
import { MINUTE } from '../../shared/limits';
import type { Trail } from '../core/trail/trail';

/** Records failed authentication. The first at a door is recorded at once, and a flood as one count a minute. */
export class FailedAttempts {
  private readonly windows = new Map<string, { further: number; cancel: () => void }>();

  constructor(
    private readonly trail: Trail,
    private readonly clock: Clock,
  ) {}

  /** `door` is one of a few fixed names, and never holds what was sent. */
  note(door: string): void {
    const window = this.windows.get(door);
    if (window) window.further++;
    else this.record(door, 1);
  }

  close(): void {
    for (const [door, { further }] of [...this.windows]) if (further > 0) this.record(door, further);
    for (const { cancel } of this.windows.values()) cancel();
  }

  private record(door: string, count: number): void {
    const times = count === 1 ? 'once' : `${count} times`;
    this.trail.recordIfPossible({
      type: 'auth.failed',
      summary: `Authentication failed ${times} at ${door}.`,
      after: { count },
    });
    this.windows.get(door)?.cancel();
    const cancel = this.clock.after(MINUTE, () =>
      window.further > 0 ? this.record(door, window.further) : this.windows.delete(door),
    );
    const window = { further: 0, cancel };
    this.windows.set(door, window);
  }
}
