import type { Status } from '../../../shared/console/app';

/** Conditions that need a person's attention for as long as they last. */
export class Alerts {
  private readonly raised = new Map<string, string>();

  constructor(private readonly onChange: (raised?: string) => void) {}

  /** With no message, the condition is over. */
  set(id: string, message: string | undefined): void {
    if (this.raised.get(id) === message) return;
    const isNew = !this.raised.has(id);
    if (message === undefined) this.raised.delete(id);
    else this.raised.set(id, message);
    this.onChange(isNew ? message : undefined);
  }

  all(): Status['alerts'] {
    return [...this.raised].map(([id, message]) => ({ id, message }));
  }
}
