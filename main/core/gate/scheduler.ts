import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { MINUTE, SECOND } from '../../../shared/limits';
import type { PoolName } from './executor';
import { type Entrant, FairQueue, type QueueLimits } from './fair-queue';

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

/** Gives an action its turn: a lock (the workspace's, or a page's) if it needs one, and then a slot in its pool. */
export class Scheduler {
  private readonly queues = new Map<string, FairQueue>();

  constructor(private readonly clock: Clock) {}

  /** `work` is told whether it had to wait, since things may have moved if it did. */
  async inTurn<T>(
    needs: { lock?: string; pool?: PoolName },
    entrant: Entrant,
    work: (waited: boolean) => Promise<T>,
  ): Promise<T> {
    const held: (() => void)[] = [];
    let waited = false;
    try {
      for (const queue of [needs.lock && this.lockOf(needs.lock), needs.pool && this.poolOf(needs.pool)]) {
        if (!queue) continue;
        const entry = queue.enter(entrant);
        waited ||= entry instanceof Promise;
        held.push(await entry);
      }
      return await work(waited);
    } finally {
      for (const leave of held.reverse()) leave();
    }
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
    const queue = this.queues.get(key) ?? new FairQueue(limits, this.clock, refusal);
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
