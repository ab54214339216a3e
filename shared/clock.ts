export interface Clock {
  /** Unix milliseconds. It can jump, and it counts sleep. */
  now(): number;
  /** Milliseconds that only go forward, for durations. */
  elapsed(): number;
  /** Returns what cancels the timer. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};
