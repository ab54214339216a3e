import type { Waiter } from '../../core/gate/call';
import type { Progress } from '../../core/gate/executor';
import { parentIn } from '../traceparent';
import type { Meta } from './responder';

/** One request, as either SDK tells of it. */
export interface Exchange {
  meta?: Meta;
  cancelled: AbortSignal;
  gone?: AbortSignal;
  /** The HTTP header of that name. */
  traceparent?: unknown;
  notify: (notification: { method: string; params: Record<string, unknown> }) => Promise<void>;
}

export function waiterOf(exchange: Exchange): Waiter {
  const { meta: { progressToken, traceparent = exchange.traceparent } = {}, cancelled, gone } = exchange;
  let last: number | undefined;
  /** Progress must rise, so the work's own count goes on from where Reins' reminders stopped. */
  let base: number | undefined;
  const send = (report: Progress) => {
    if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return;
    if (last !== undefined && report.progress <= last) return;
    last = report.progress;
    // A client that has gone needs no progress.
    exchange
      .notify({ method: 'notifications/progress', params: { ...report, progressToken } })
      .catch(() => {});
  };
  return {
    cancelled,
    gone,
    parent: parentIn(traceparent),
    onProgress(message) {
      if (base === undefined) send({ progress: (last ?? 0) + 1, message });
    },
    onReport({ progress, total, message }) {
      base ??= last === undefined ? 0 : last + 1;
      send({ progress: base + progress, total: total && base + total, message });
    },
  };
}
