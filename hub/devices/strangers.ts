import { RateLimit } from '../../main/base/rate-limit';
import type { Clock } from '../../shared/clock';
import { MINUTE } from '../../shared/limits';

const REFUSALS_A_MINUTE = 60;
/** A whole office may dial from one address when the hub comes back. */
const MOST_WAITING = 2000;

export const TOO_MANY = 'Too many attempts have come from this address. Try again in a minute.';

/** Bounds, for each address, what those who have not proved themselves can cost. */
export class Strangers {
  private readonly refusals: RateLimit;
  private readonly waiting = new Map<string, Set<unknown>>();

  constructor(clock: Clock) {
    this.refusals = new RateLimit(REFUSALS_A_MINUTE, MINUTE, clock);
  }

  mayTry(caller: string): boolean {
    return this.refusals.waitMs(caller) === 0 && (this.waiting.get(caller)?.size ?? 0) < MOST_WAITING;
  }

  refused(caller: string): void {
    this.refusals.count(caller);
  }

  /** Gives what ends the wait. It may be called twice. */
  wait(caller: string): () => void {
    const theirs = this.waiting.get(caller) ?? new Set();
    const end = () => {
      if (theirs.delete(end) && theirs.size === 0) this.waiting.delete(caller);
    };
    this.waiting.set(caller, theirs.add(end));
    return end;
  }
}
