import type { Clock } from '../../shared/clock';
import { KiB } from '../../shared/limits';
import type { Steps } from './steps';
import { type Remote, Thread } from './threads';

/** A function of plain data that any thread can run. `wiring/jobs.ts` lists them all. */
export interface Job<Args extends unknown[], Result> {
  name: string;
  work: (...args: Args) => Result;
}

export const job = <Args extends unknown[], Result>(name: string, work: (...args: Args) => Result) =>
  ({ name, work }) satisfies Job<Args, Result>;

export interface AsideWork {
  run(name: string, args: unknown[]): unknown;
}

/** The slowest jobs take a microsecond for each character, and on a smaller input than this they stay where they are. */
const LARGE = 32 * KiB;
/** What a value costs a job besides its text, in characters. */
const EACH_VALUE = 16;
/** More than the cores, so that a short job shares a core with a long one instead of waiting for its end. */
const THREADS = 4;

/** It stops counting as soon as it knows, so it is quick for any value. */
export const isLarge = (value: unknown, from = LARGE) => roomAfter(value, from) < 0;

/** Whether this many bytes or characters are too many for the gate's thread. */
export const isMuch = (size: number) => size > LARGE;

function roomAfter(value: unknown, room: number): number {
  if ((room -= EACH_VALUE) < 0) return room;
  if (typeof value === 'string' || value instanceof Uint8Array) return room - value.length;
  if (Array.isArray(value)) {
    for (const item of value) if ((room = roomAfter(item, room)) < 0) break;
  } else if (typeof value === 'object' && value !== null) {
    for (const key in value) if ((room = roomAfter(Reflect.get(value, key), room - key.length)) < 0) break;
  }
  return room;
}

/** Bytes lose their class between threads. Jobs keep theirs within a few levels of their arguments and results. */
export function withBuffers(value: unknown, depth = 4): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.length);
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const item: unknown = Reflect.get(value, key);
    if (typeof item === 'object') Reflect.set(value, key, withBuffers(item, depth - 1));
  }
  return value;
}

/** Runs large jobs away from the gate's thread, on workers that exist only while there is such work. */
export class Aside {
  private readonly threads: Thread<AsideWork>[];

  /** With no `workers`, as in a command that serves no agent, every job runs where it is. */
  constructor(workers?: { file: string; clock: Clock }) {
    this.threads = workers
      ? Array.from({ length: THREADS }, () => new Thread(workers.file, undefined, workers.clock))
      : [];
  }

  /** A job whose arguments do not show how much work it is says so with `large`. */
  async run<Args extends unknown[], Result>(
    { name, work }: Job<Args, Result>,
    args: NoInfer<Args>,
    large = isLarge(args),
  ): Promise<Result> {
    return (large && this.send<Result>(name, () => args)) || work(...args);
  }

  /** The same, as one of some steps. */
  *step<Args extends unknown[], Result>(
    given: Job<Args, Result>,
    args: NoInfer<Args>,
    large = isLarge(args),
  ): Steps<Result> {
    let result = () => given.work(...args);
    if (large) yield () => this.run(given, args, true).then((value) => void (result = () => value));
    return result();
  }

  /** Undefined if there are no workers. `argsFor` is for arguments that depend on what a worker has been told before. */
  send<Result>(name: string, argsFor: (worker: Remote<AsideWork>) => unknown[]): Promise<Result> | undefined {
    const [freest] = this.threads.toSorted((a, b) => a.load - b.load);
    // The name of a job loses the tie between its arguments and its result.
    return freest?.use(async (worker) => withBuffers(await worker.run(name, argsFor(worker))) as Result);
  }

  async close(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.close()));
  }
}
