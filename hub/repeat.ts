import type { Needs } from './services';

/** Does a chore again and again, with a pause after each run. Gives what stops it, and waits for a run that is under way. */
export function repeat(
  { clock, log }: Needs<'clock' | 'log'>,
  { pauseMs, during }: { pauseMs: number; during: string },
  chore: () => void | Promise<void>,
): () => Promise<void> {
  let running = Promise.resolve();
  let cancel = clock.after(pauseMs, run);
  function run(): void {
    running = Promise.resolve()
      .then(chore)
      .catch((error: unknown) => log.explain(error, during))
      .then(() => void (cancel = clock.after(pauseMs, run)));
  }
  return async () => {
    cancel();
    await running;
    cancel();
  };
}
