import type { Clock } from '../../../shared/clock';
import type { ReinsError } from '../../../shared/errors';

export interface QueueLimits {
  slots: number;
  /** Below `slots`, this keeps room for other agents however busy one is. */
  slotsPerAgent: number;
  waitingPerAgent: number;
  waitMs: number;
}

export interface Entrant {
  agent: string;
  /** Names it to whoever it holds up. */
  label: string;
  signal: AbortSignal;
}

type Leave = () => void;

/** A bounded number of slots. Agents take turns for them, and each agent's own requests keep their order. */
export class FairQueue {
  private readonly holders = new Set<Entrant>();
  /** A Map keeps its order, and an agent that is served moves to the end. */
  private readonly lines = new Map<string, (() => void)[]>();

  constructor(
    private readonly limits: QueueLimits,
    private readonly clock: Clock,
    private readonly refusal: (cause: 'full' | 'slow', holders: string[]) => ReinsError,
    /** Called when nobody holds a slot or waits for one. */
    private readonly onEmpty?: () => void,
  ) {}

  get waiting(): number {
    return [...this.lines.values()].reduce((sum, line) => sum + line.length, 0);
  }

  /** A promise only when it has to wait. */
  enter(entrant: Entrant): Leave | Promise<Leave> {
    return this.hasRoom(entrant.agent) ? this.seat(entrant) : this.wait(entrant);
  }

  private async wait(entrant: Entrant): Promise<Leave> {
    const { agent, signal } = entrant;
    const line = this.lines.get(agent) ?? [];
    signal.throwIfAborted();
    if (line.length >= this.limits.waitingPerAgent) throw this.refuse('full');
    this.lines.set(agent, line);

    return new Promise((resolve, reject) => {
      const stepOut = () => {
        line.splice(line.indexOf(admit), 1);
        if (line.length === 0) this.lines.delete(agent);
        signal.removeEventListener('abort', giveUp);
        cancelTimeout();
      };
      const admit = () => {
        stepOut();
        resolve(this.seat(entrant));
      };
      const giveUp = () => {
        stepOut();
        reject(signal.aborted ? (signal.reason as Error) : this.refuse('slow'));
      };
      const cancelTimeout = this.clock.after(this.limits.waitMs, giveUp);
      signal.addEventListener('abort', giveUp);
      line.push(admit);
    });
  }

  private seat(entrant: Entrant): Leave {
    this.holders.add(entrant);
    return () => {
      this.holders.delete(entrant);
      this.moveToBack(entrant.agent);
      const next = [...this.lines].find(([agent]) => this.hasRoom(agent));
      if (!next) return this.holders.size === 0 ? this.onEmpty?.() : undefined;
      this.moveToBack(next[0]);
      next[1][0]?.();
    };
  }

  private moveToBack(agent: string): void {
    const line = this.lines.get(agent);
    if (line && this.lines.delete(agent)) this.lines.set(agent, line);
  }

  private hasRoom(agent: string): boolean {
    const held = [...this.holders].filter((holder) => holder.agent === agent).length;
    return this.holders.size < this.limits.slots && held < this.limits.slotsPerAgent;
  }

  private refuse(cause: 'full' | 'slow'): ReinsError {
    return this.refusal(
      cause,
      [...this.holders].map(({ label }) => label),
    );
  }
}
