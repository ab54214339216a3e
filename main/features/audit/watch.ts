import { statfsSync } from 'node:fs';
import type { Clock } from '../../../shared/clock';
import type { Address } from '../../../shared/console/address';
import { authorityOf } from '../../../shared/intent-uri';
import { formatBytes, MiB, MINUTE, SECOND } from '../../../shared/limits';
import type { Settings } from '../../../shared/settings';
import type { Trace } from '../../../shared/trace';
import { RecentDurations, WINDOW } from '../../base/recent-durations';

const BURST = { refusals: 20, ms: MINUTE };
const LOW_DISK_BYTES = 1024 * MiB;

type Alert = (id: string, message: string | undefined, to?: Address) => void;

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

  ended(trace: Trace): void {
    const { id, action, status, duration_ms, code, decision } = trace;
    const authority = authorityOf(action);
    const threshold = this.settings().slowMs[authority];
    if (status === 'denied') {
      // A person knows of what they denied or paused themselves.
      if (!decision && code !== 'PAUSED') this.refused(trace);
    } else if (threshold !== undefined) {
      this.durations.add(authority, duration_ms);
      const p95 = this.durations.p95(authority) ?? 0;
      const message = `${authority} actions are slow: their P95 is over ${threshold / SECOND} s.`;
      const to: Address = { screen: 'traces', item: duration_ms > threshold ? id : undefined };
      this.raise(`slow ${authority}`, p95 > threshold ? message : undefined, to);
    }
  }

  close(): void {
    for (const cancel of this.timers.values()) cancel();
  }

  private refused({ agent, session_id }: Trace): void {
    const at = this.clock.elapsed();
    this.refusals = [...this.refusals.slice(1 - BURST.refusals), { at, agent }].filter(
      (refusal) => refusal.at > at - BURST.ms,
    );
    if (this.refusals.length < BURST.refusals) return;
    const agents = [...new Set(this.refusals.map((refusal) => refusal.agent))].sort().join(', ');
    this.raise('refusals', `${BURST.refusals} or more requests were refused within a minute (${agents}).`, {
      screen: 'sessions',
      item: session_id,
    });
  }

  private raise(id: string, message: string | undefined, to: Address): void {
    this.timers.get(id)?.();
    this.alert(id, message, to);
    if (message)
      this.timers.set(
        id,
        this.clock.after(WINDOW.ms, () => this.alert(id, undefined)),
      );
  }
}

export function diskWarning(dataFolder: string): string | undefined {
  const { bavail, bsize } = statfsSync(dataFolder);
  if (bavail * bsize >= LOW_DISK_BYTES) return undefined;
  return `Less than ${formatBytes(LOW_DISK_BYTES)} is free on the data folder's disk. When it is full, nothing can run. Free some space, or set retention in Settings.`;
}
