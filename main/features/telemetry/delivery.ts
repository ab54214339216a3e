import type { Clock } from '../../../shared/clock';
import { messageOf } from '../../../shared/errors';
import { HOUR, MINUTE, SECOND } from '../../../shared/limits';
import type { Thread } from '../../base/threads';
import type { Trail } from '../../core/trail/trail';
import type { Cell } from '../../storage/state';
import type { Destination } from './destinations';
import type { TelemetryWork } from './worker';

/** Records gather for this long, so that a busy gate makes few requests. */
const GATHER_MS = SECOND;
const LONGEST_BACKOFF_MS = MINUTE;
const LONGEST_RETRY_AFTER_MS = HOUR;
const LAST_TRY_MS = 2 * SECOND;

const LOSSES = {
  rejected: 'the receiver rejected them',
  partial: 'the receiver kept only some',
  pruned: 'they were pruned first',
};

interface Loss {
  kind: keyof typeof LOSSES;
  from: number;
  through: number;
}

export interface Cursor {
  seq: number;
  /** Not yet in the trail. It is kept here while it grows, so that a long run makes one record. */
  loss?: Loss;
}

interface Needs {
  destination: Destination;
  thread: Thread<TelemetryWork>;
  cursor: Cell<Cursor>;
  trail: Trail;
  clock: Clock;
  alert: (id: string, message: string | undefined) => void;
}

/** Keeps one signal's receiver up to date, at least once. It does nothing while nothing is recorded. */
export class Delivery {
  private cancel?: () => void;
  private sending?: Promise<void>;
  private behind = false;
  private failures = 0;
  /** What the receiver asked for when it last failed. */
  private waitMs = 0;
  private closed = false;

  constructor(private readonly needs: Needs) {}

  wake(): void {
    this.behind = true;
    if (this.sending || this.closed || this.waitMs === Infinity) return;
    const backOff = Math.min(GATHER_MS * 2 ** this.failures, LONGEST_BACKOFF_MS);
    const delay = Math.max(backOff, Math.min(this.waitMs, LONGEST_RETRY_AFTER_MS));
    this.cancel ??= this.needs.clock.after(delay, () => {
      this.cancel = undefined;
      this.sending = this.catchUp().then(() => {
        this.sending = undefined;
        if (this.behind) this.wake();
      });
    });
  }

  /** Gives the last records a moment to leave. What is left goes after the next start. */
  async close(): Promise<void> {
    const { clock, thread } = this.needs;
    this.closed = true;
    this.cancel?.();
    const cancel = clock.after(this.failures > 0 ? 0 : LAST_TRY_MS, () => void thread.close());
    await this.sending;
    if (this.waitMs === 0) await this.catchUp();
    cancel();
    await thread.close();
  }

  private async catchUp(): Promise<void> {
    const { destination, alert } = this.needs;
    const { signal, shown } = destination;
    const cause = await this.sendAll().catch(messageOf);
    if (cause === undefined || this.closed) return;
    this.failures++;
    this.behind = true;
    const next =
      this.waitMs === Infinity
        ? 'Correct OTEL_EXPORTER_OTLP_HEADERS and restart Reins. The records wait until then.'
        : 'Reins keeps trying.';
    alert(`otlp-${signal}`, `OTLP ${signal} are not reaching ${shown}. ${cause} ${next}`);
  }

  /** Gives the cause, if it could not. */
  private async sendAll(): Promise<string | undefined> {
    const { destination, thread, cursor, trail, alert } = this.needs;
    const { signal } = destination;
    for (;;) {
      this.behind = false;
      const { seq, loss } = cursor.get() ?? {};
      const outcome = await thread.use((work) => work.sendAfter(seq));
      this.waitMs = (outcome.kind === 'failed' && outcome.waitMs) || 0;
      if (outcome.kind === 'failed') return outcome.cause;
      this.failures = 0;
      alert(`otlp-${signal}`, undefined);
      if (outcome.kind === 'idle') return undefined;

      const { kind, from, through } = outcome;
      const grows = loss?.kind === kind;
      const lost = kind === 'sent' ? undefined : { kind, from: grows ? loss.from : from, through };
      const advance = () => cursor.set({ seq: through, loss: lost });
      if (!loss || grows) advance();
      // Nothing may follow the closing checkpoint.
      else if (this.closed) return undefined;
      else
        trail.change(
          { type: 'audit.undelivered', summary: this.describe(loss), after: { signal, ...loss } },
          advance,
        );
      if (lost) alert(`otlp-${signal}-loss`, this.describe(lost));
    }
  }

  private describe({ kind, from, through }: Loss): string {
    const { signal, shown } = this.needs.destination;
    return `OTLP ${signal} for records ${from} to ${through} are missing from ${shown}: ${LOSSES[kind]}.`;
  }
}
