import { Notification } from 'electron';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../shared/clock';
import type { Notice } from '../../shared/console/app';
import { SECOND } from '../../shared/limits';
import { notificationBody } from '../platform/desktop';
import type { ConsoleWindow } from './window';

/** A burst of requests makes one notification; the tray has the count. */
const APART_MS = 2 * SECOND;

export class Notifications {
  wanted = () => true;
  private report?: (problem: string | undefined) => void;
  private problem?: string;
  /** The latest under each title, held so that it is not collected before it is clicked. */
  private readonly latest = new LRUCache<string, { notification: Notification; at: number }>({ max: 100 });

  constructor(
    private readonly window: ConsoleWindow,
    private readonly clock: Clock,
  ) {}

  /** `report` is told why the system refuses notifications, and is told nothing once it shows one again. */
  reportTo(report: (problem: string | undefined) => void): void {
    (this.report = report)(this.problem);
  }

  show({ title, body, to = { screen: 'approvals' } }: Notice): void {
    const at = this.clock.elapsed();
    const repeated = at - (this.latest.get(title)?.at ?? -Infinity) < APART_MS;
    if (repeated || !this.wanted()) return;
    if (!Notification.isSupported()) return this.window.drawEye();

    const notification = new Notification({
      title,
      body: notificationBody(body),
      silent: this.window.focused,
    });
    notification.on('click', () => this.window.show(to));
    notification.on('show', () => this.report?.((this.problem = undefined)));
    // macOS refuses every notification of an app that is not signed.
    notification.on('failed', (_event, cause) => {
      this.window.drawEye();
      this.problem = `The system does not show Reins' notifications${cause ? ` (${cause})` : ''}. Allow them in its settings; macOS also needs a signed app. Until then, Reins' icon bounces or flashes instead.`;
      this.report?.(this.problem);
    });
    this.latest.set(title, { notification, at });
    notification.show();
  }
}
