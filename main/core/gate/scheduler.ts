import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { MINUTE, SECOND } from '../../../shared/limits';
import type { PoolName } from './executor';
import { type Entrant, FairQueue, type QueueLimits } from './fair-queue';
import { type Needs, Turn } from './turn';

const LOCK: QueueLimits = { slots: 1, slotsPerAgent: 1, waitingPerAgent: 256, waitMs: 5 * MINUTE };

const pool = (slots: number, slotsPerAgent: number): QueueLimits => ({ ...LOCK, slots, slotsPerAgent });
const POOLS: Record<PoolName, QueueLimits> = {
  files: pool(8, 4),
  shell: pool(8, 4),
  scripts: pool(8, 4),
  database: pool(8, 4),
  http: pool(64, 16),
  pages: pool(64, 16),
  servers: pool(64, 16),
};

/** Gives an action its turn: a lock if it needs one, and then a slot in its pool. */
export class Scheduler {
  private readonly queues = new Map<string, FairQueue>();

  constructor(private readonly clock: Clock) {}

  take(needs: Needs, entrant: Entrant): Promise<Turn> {
    const { lock, pool } = needs;
    const queues = [...(lock ? [() => this.lockOf(lock)] : []), ...(pool ? [() => this.poolOf(pool)] : [])];
    return new Turn(needs, queues, entrant).take();
  }

  isLocked({ lock }: Needs): boolean {
    return lock !== undefined && this.queues.has(lock);
  }

  /** How many locks and pools are in use. */
  get size(): number {
    return this.queues.size;
  }

  /** How many actions are queued for one. */
  get waiting(): number {
    return [...this.queues.values()].reduce((sum, queue) => sum + queue.waiting, 0);
  }

  private lockOf(name: string): FairQueue {
    return this.queue(name, LOCK, (cause, [holder]) =>
      cause === 'full'
        ? overloaded(name, LOCK)
        : new ReinsError(
            'WORKSPACE_BUSY',
            `It stayed busy for ${LOCK.waitMs / MINUTE} minutes. It is held by ${holder}. Try again later.`,
          ),
    );
  }

  private poolOf(name: PoolName): FairQueue {
    return this.queue(name, POOLS[name], () => overloaded(`the ${name} pool`, POOLS[name]));
  }

  private queue(
    key: string,
    limits: QueueLimits,
    refusal: ConstructorParameters<typeof FairQueue>[2],
  ): FairQueue {
    const queue =
      this.queues.get(key) ?? new FairQueue(limits, this.clock, refusal, () => this.queues.delete(key));
    this.queues.set(key, queue);
    return queue;
  }
}

function overloaded(what: string, { waitingPerAgent, waitMs }: QueueLimits): ReinsError {
  return new ReinsError(
    'OVERLOADED',
    `Too much is waiting for ${what}: an agent may queue ${waitingPerAgent} actions, for ${waitMs / MINUTE} minutes. Let some finish.`,
    { retry_after_ms: SECOND },
  );
}
