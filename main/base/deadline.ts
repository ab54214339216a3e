import type { Clock } from '../../shared/clock';
import type { Suspendable } from './pausing';

/** A time limit that stands still while a person is being asked, and during a pause. */
export class Deadline implements Suspendable {
  private leftMs: number;
  private waits = 0;
  private onExpiry?: () => void;
  private halt?: () => void;

  constructor(
    private readonly clock: Clock,
    readonly ms: number,
  ) {
    this.leftMs = ms;
  }

  /** Gives what cancels it. */
  start(onExpiry: () => void): () => void {
    this.onExpiry = onExpiry;
    this.update();
    return () => {
      this.onExpiry = undefined;
      this.update();
    };
  }

  async excluding<T>(wait: () => Promise<T>): Promise<T> {
    this.suspend();
    try {
      return await wait();
    } finally {
      this.resume();
    }
  }

  suspend(): void {
    this.waits++;
    this.update();
  }

  resume(): void {
    this.waits--;
    this.update();
  }

  private update(): void {
    this.halt?.();
    this.halt = undefined;
    if (!this.onExpiry || this.waits > 0) return;
    const since = this.clock.elapsed();
    const cancel = this.clock.after(Math.max(0, this.leftMs), this.onExpiry);
    this.halt = () => {
      cancel();
      this.leftMs -= this.clock.elapsed() - since;
    };
  }
}
