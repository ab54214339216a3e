import { setImmediate } from 'node:timers/promises';
import { KiB } from '../../shared/limits';

/** Takes the next step on another thread. If it is not called, that step is taken in place. */
type LongStep = () => Promise<void>;

/**
 * Work on state that the gate's thread owns, written once for callers that can wait and those that cannot. It yields
 * nothing wherever it can be interrupted.
 */
export type Steps<T = void> = Generator<LongStep | undefined, T, void>;

const SLICE_MS = 4;

/** One immediate alone can run straight after the callback that asked for it, before any socket has been looked at. */
export const nextTurn = () => setImmediate().then(() => setImmediate());

/** JSON of this length can take so long to parse or encode that the work which follows needs a turn of its own. */
export const isLongJson = (length: number) => length > 256 * KiB;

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

/** Shares the gate's thread out over all the loops of one asynchronous task, however short each of them is. */
export class Pace {
  private sliceEnd = performance.now() + SLICE_MS;

  /** Gives a promise only if the task has used up its slice. */
  rest(): Promise<void> | undefined {
    if (performance.now() < this.sliceEnd) return undefined;
    return nextTurn().then(() => void (this.sliceEnd = performance.now() + SLICE_MS));
  }

  async take<T>(steps: Steps<T>): Promise<T> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      const wait = step.value?.() ?? this.rest();
      if (wait) await wait;
    }
  }

  async map<Item, Result>(
    items: readonly Item[],
    make: (item: Item, at: number) => Result,
  ): Promise<Result[]> {
    const results: Result[] = [];
    await this.find(items, (item) => void results.push(make(item, results.length)));
    return results;
  }

  async filter<Item>(items: readonly Item[], keeps: (item: Item) => unknown): Promise<Item[]> {
    const kept = await this.map(items, keeps);
    return items.filter((_, at) => kept[at]);
  }

  async find<Item>(items: Iterable<Item>, isWanted: (item: Item) => unknown): Promise<Item | undefined> {
    for (const item of items) {
      if (isWanted(item)) return item;
      const wait = this.rest();
      if (wait) await wait;
    }
    return undefined;
  }
}
