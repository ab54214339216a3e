import { statfsSync } from 'node:fs';
import type { Clock } from '../../../shared/clock';
import { authorityOf } from '../../../shared/intent-uri';
import { formatBytes, MiB, MINUTE, SECOND } from '../../../shared/limits';
import type { Settings } from '../../../shared/settings';
import type { Trace } from '../../../shared/trace';
import { RecentDurations, WINDOW } from '../../base/recent-durations';

const BURST = { refusals: 20, ms: MINUTE };
const LOW_DISK_BYTES = 1024 * MiB;

type Alert = (id: string, message: string | undefined) => void;

/** Raises an alert while an authority is slow or refusals come in a burst, and lowers it when that passes. */
export class TraceWatch {
  private readonly durations: RecentDurations;
  private refusals: { at: number; agent: string }[] = [];
  private readonly timers = new Map<string, () => void>();

  constructor(
    private readonly settings: () => Settings,
    private readonly clock: Clock,
    private readonly alert: Alert,
  ) {
    this.durations = new RecentDurations(clock);
  }

  ended({ action, status, duration_ms, agent }: Trace): void {
    const authority = authorityOf(action);
    const threshold = this.settings().slowMs[authority];
    if (status === 'denied') {
      this.refused(agent);
    } else if (threshold !== undefined) {
      this.durations.add(authority, duration_ms);
      const p95 = this.durations.p95(authority) ?? 0;
      const message = `${authority} actions are slow: their P95 is over ${threshold / SECOND} s. See Traces for which.`;
      this.raise(`slow ${authority}`, p95 > threshold ? message : undefined, WINDOW.ms);
    }
  }

  close(): void {
    for (const cancel of this.timers.values()) cancel();
  }

  private refused(agent: string): void {
    const at = this.clock.elapsed();
    this.refusals = [...this.refusals.slice(1 - BURST.refusals), { at, agent }].filter(
      (refusal) => refusal.at > at - BURST.ms,
    );
    if (this.refusals.length < BURST.refusals) return;
    const agents = [...new Set(this.refusals.map((refusal) => refusal.agent))].sort().join(', ');
    this.raise(
      'refusals',
      `${BURST.refusals} or more requests were refused within a minute (${agents}). See Traces for why.`,
      WINDOW.ms,
    );
  }

  private raise(id: string, message: string | undefined, forMs: number): void {
    this.timers.get(id)?.();
    this.alert(id, message);
    if (message)
      this.timers.set(
        id,
        this.clock.after(forMs, () => this.alert(id, undefined)),
      );
  }
}

export function diskWarning(dataFolder: string): string | undefined {
  const { bavail, bsize } = statfsSync(dataFolder);
  if (bavail * bsize >= LOW_DISK_BYTES) return undefined;
  return `Less than ${formatBytes(LOW_DISK_BYTES)} is free on the data folder's disk. When it is full, nothing can run. Free some space, or set retention in Settings.`;
}
