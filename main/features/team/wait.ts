import type { Clock } from '../../../shared/clock';

/** Waits on the clock. It throws the signal's reason if that aborts first. */
export async function wait(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve) => {
    const stop = () => {
      cancel();
      signal.removeEventListener('abort', stop);
      resolve();
    };
    const cancel = clock.after(ms, stop);
    signal.addEventListener('abort', stop);
  });
  signal.throwIfAborted();
}
