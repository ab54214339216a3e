import type { Address } from '../../../shared/console/address';
import type { Alert } from '../../../shared/console/app';

/** Conditions that need a person's attention for as long as they last. */
export class Alerts {
  private readonly raised = new Map<string, Alert>();
  private readonly dismissed = new Set<string>();

  constructor(private readonly onChange: (raised?: Alert) => void) {}

  /** Something is broken, and `to` is where its cause is shown. With no message, the condition is over. */
  set(id: string, message: string | undefined, to?: Address): void {
    this.put(id, message === undefined ? undefined : { id, message, to });
  }

  /** Like `set`, for what is only worth knowing. A person can dismiss it, until it ends and comes again. */
  advise(id: string, message: string | undefined, to?: Address): void {
    this.put(id, message === undefined ? undefined : { id, message, to, advisory: true });
  }

  dismiss(id: string): void {
    if (!this.raised.get(id)?.advisory) return;
    this.dismissed.add(id);
    this.onChange();
  }

  all(): Alert[] {
    return [...this.raised.values()].filter(({ id }) => !this.dismissed.has(id));
  }

  private put(id: string, alert: Alert | undefined): void {
    const before = this.raised.get(id);
    if (before?.message === alert?.message) return;
    if (alert) {
      this.raised.set(id, alert);
    } else {
      this.raised.delete(id);
      this.dismissed.delete(id);
    }
    this.onChange(before ? undefined : alert);
  }
}
