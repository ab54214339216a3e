import { systemClock } from '../../shared/clock.ts';

/** Real time that a test can also push forward. */
export class TestClock {
  private skipped = 0;
  private slept = 0;
  private readonly timers = new Set<{ due: number; fire: () => void; cancel: () => void }>();

  now = () => Date.now() + this.skipped + this.slept;
  elapsed = () => performance.now() + this.skipped;

  after = (ms: number, callback: () => void) => {
    const stop = () => {
      timer.cancel();
      this.timers.delete(timer);
    };
    const fire = () => {
      stop();
      callback();
    };
    const timer = { due: this.elapsed() + ms, fire, cancel: systemClock.after(ms, fire) };
    this.timers.add(timer);
    return stop;
  };

  get pendingTimers(): number {
    return this.timers.size;
  }

  advance(ms: number): void {
    this.skipped += ms;
    for (const timer of [...this.timers])
      if (timer.due <= this.elapsed() && this.timers.has(timer)) timer.fire();
  }

  /** Moves the wall clock alone, as sleep or a change of the system's time does. */
  jump(ms: number): void {
    this.slept += ms;
  }
}
