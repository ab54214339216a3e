import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Stamp } from './known';

// Nearly all of a scan's time goes on `lstat`. So another thread takes the files that an earlier scan met, from the
// last backwards, until the two meet. The scan never waits for it, and looks for itself wherever it has no answer.

/** Below this, a scan is over before another thread could help. */
const FEWEST_FILES = 5000;

export const FIELDS = ['ctimeMs', 'mtimeMs', 'ino', 'size'] as const;
/** The places in `progress`: how far the scan has come, and from where on `stamps` has been filled. */
export const [SCANNED, FILLED] = [0, 1];

export interface Walk {
  /** Absolute, and separated by NUL. Absent if they are those of the walk before. */
  paths?: string;
  stamps: Float64Array;
  progress: Int32Array;
}

/** What the other thread has found during one scan. */
export interface Lookahead {
  /** Whether the file at this place in the list still has this stamp. False if that is not known. */
  confirms(place: number, stamp: Stamp): boolean;
  stop(): void;
}

export class SecondWalker {
  private worker?: Worker;
  private latest?: { paths: string[]; stamps: Float64Array };

  constructor(private readonly file: string) {}

  start(paths: string[]): Lookahead | undefined {
    if (paths.length < FEWEST_FILES || availableParallelism() < 2) return undefined;
    const isNew = !this.worker || this.latest?.paths !== paths;
    if (isNew || !this.latest) {
      const bytes = paths.length * FIELDS.length * Float64Array.BYTES_PER_ELEMENT;
      this.latest = { paths, stamps: new Float64Array(new SharedArrayBuffer(bytes)) };
    }
    const { stamps } = this.latest;
    const progress = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
    progress[FILLED] = paths.length;
    this.worker ??= new Worker(this.file).on('error', () => (this.worker = undefined));
    this.worker.postMessage({ paths: isNew ? paths.join('\0') : undefined, stamps, progress } satisfies Walk);
    return {
      confirms(place, { ctimeMs, mtimeMs, ino, size }) {
        if (place < Atomics.load(progress, FILLED)) {
          Atomics.store(progress, SCANNED, place);
          return false;
        }
        const at = place * FIELDS.length;
        return (
          stamps[at] === ctimeMs &&
          stamps[at + 1] === mtimeMs &&
          stamps[at + 2] === ino &&
          stamps[at + 3] === size
        );
      },
      stop: () => void Atomics.store(progress, SCANNED, paths.length),
    };
  }
}
