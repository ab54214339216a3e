import { Notification } from 'electron';
import type { Clock } from '../../shared/clock';
import { SECOND } from '../../shared/limits';
import type { Notice } from '../features/host';
import { notificationBody } from '../platform/desktop';
import type { ConsoleWindow } from './window';

/** A burst of requests makes one notification; the tray has the count. */
const APART_MS = 2 * SECOND;

export class Notifications {
  wanted = () => true;
  /** Held so that it is not collected before it is clicked. */
  private latest?: { notification: Notification; title: string; at: number };

  constructor(
    private readonly window: ConsoleWindow,
    private readonly clock: Clock,
  ) {}

  show({ title, body, fromAgent }: Notice): void {
    const at = this.clock.elapsed();
    const repeated = this.latest?.title === title && at - this.latest.at < APART_MS;
    if (repeated || !this.wanted() || !Notification.isSupported()) return;

    const notification = new Notification({
      title,
      body: notificationBody(body),
      silent: this.window.focused,
    });
    if (!fromAgent) notification.on('click', () => this.window.showApprovals());
    notification.show();
    this.latest = { notification, title, at };
  }
}
