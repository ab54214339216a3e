import type { Clock } from '../../../shared/clock';
import type { ConsoleEvent, Topic } from '../../../shared/console/contract';

/** After a topic is announced, further changes to it are gathered for this long. */
const QUIET_MS: Partial<Record<Topic, number>> = {
  traces: 250,
  history: 500,
  agents: 100,
  tools: 100,
  devices: 500,
};
const DEFAULT_QUIET_MS = 20;

/** Tells open interfaces what to fetch again. With none open, it does nothing. */
export class Changes {
  private readonly listeners = new Set<(event: ConsoleEvent) => void>();
  private readonly quiet = new Map<Topic, { again: boolean; cancel: () => void }>();

  constructor(private readonly clock: Clock) {}

  subscribe(listener: (event: ConsoleEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  notifier(...topics: Topic[]): () => void {
    return () => topics.forEach((topic) => this.announce(topic));
  }

  announce(topic: Topic): void {
    if (this.listeners.size === 0) return;
    const current = this.quiet.get(topic);
    if (current) {
      current.again = true;
      return;
    }
    const cancel = this.clock.after(QUIET_MS[topic] ?? DEFAULT_QUIET_MS, () => {
      this.quiet.delete(topic);
      if (period.again) this.announce(topic);
    });
    const period = { again: false, cancel };
    this.quiet.set(topic, period);
    this.send({ type: 'changed', topic });
  }

  send(event: ConsoleEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  close(): void {
    this.listeners.clear();
    for (const { cancel } of this.quiet.values()) cancel();
  }
}
