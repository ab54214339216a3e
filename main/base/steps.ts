import { setImmediate as nextTurn } from 'node:timers/promises';

/** Takes the next step on another thread. If it is not called, that step is taken in place. */
type LongStep = () => Promise<void>;

/**
 * Work on state that the gate's thread owns, written once for callers that can wait and those that cannot. It yields
 * nothing wherever it can be interrupted.
 */
export type Steps<T = void> = Generator<LongStep | undefined, T, void>;

const SLICE_MS = 4;

/** Holds the thread until the work is done. */
export function atOnce<T>(steps: Steps<T>): T {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** Lets other work run in between. Work that fits in one slice is done on return, and gives no promise. */
export function inTurns<T>(steps: Steps<T>): T | Promise<T> {
  const first = sliceOf(steps);
  return first.done ? first.value : goOn(steps, first.value);
}

async function goOn<T>(steps: Steps<T>, due: LongStep | undefined): Promise<T> {
  for (;;) {
    await (due?.() ?? nextTurn());
    const step = sliceOf(steps);
    if (step.done) return step.value;
    due = step.value;
  }
}

function sliceOf<T>(steps: Steps<T>) {
  const end = performance.now() + SLICE_MS;
  let step = steps.next();
  while (!step.done && !step.value && performance.now() < end) step = steps.next();
  return step;
}
