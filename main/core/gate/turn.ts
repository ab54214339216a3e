import { ReinsError } from '../../../shared/errors';
import type { PoolName } from './executor';
import type { Entrant, FairQueue } from './fair-queue';

export interface Needs {
  /** A workspace's root, or any other name of something that one action at a time may use. */
  lock?: string;
  pool?: PoolName;
}

/** An action's hold on its lock and its slot. */
export class Turn {
  /** It had to queue, so things may have moved since it was judged. */
  waited = false;
  private readonly held: (() => void)[] = [];
  private state: 'held' | 'given way' | 'over' = 'given way';
  private resuming?: { done: Promise<void>; stop: AbortController };

  constructor(
    private readonly needs: Needs,
    private readonly queues: (() => FairQueue)[],
    private readonly entrant: Entrant,
  ) {}

  async take(signal = this.entrant.signal): Promise<this> {
    try {
      for (const queue of this.queues) {
        const entry = queue().enter({ ...this.entrant, signal });
        this.waited ||= entry instanceof Promise;
        this.held.push(await entry);
      }
      signal.throwIfAborted();
    } catch (error) {
      this.release();
      throw error;
    }
    this.state = 'held';
    return this;
  }

  covers({ lock = this.needs.lock, pool = this.needs.pool }: Needs): boolean {
    return lock === this.needs.lock && pool === this.needs.pool;
  }

  /** Lets others have its lock. Its slot goes too, or whoever takes the lock could wait for that slot for ever. */
  giveWay(): void {
    if (this.state !== 'held' || !this.needs.lock) return;
    this.release();
    this.state = 'given way';
  }

  /** Queues again for what it gave up. */
  async resume(): Promise<void> {
    if (this.state !== 'given way') return;
    if (!this.resuming) {
      const stop = new AbortController();
      this.resuming = {
        stop,
        done: this.take(stop.signal)
          .then(() => {})
          .finally(() => (this.resuming = undefined)),
      };
    }
    await this.resuming.done;
  }

  end(): void {
    this.state = 'over';
    this.resuming?.stop.abort(new ReinsError('CANCELLED', 'The action that asked for this has ended.'));
    this.release();
  }

  private release(): void {
    for (const leave of this.held.splice(0).reverse()) leave();
  }
}
