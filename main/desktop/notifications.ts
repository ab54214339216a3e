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
  /** The latest under each title, held so that it is not collected before it is clicked. */
  private readonly latest = new LRUCache<string, { notification: Notification; at: number }>({ max: 100 });

  constructor(
    private readonly window: ConsoleWindow,
    private readonly clock: Clock,
  ) {}

  show({ title, body, to = { screen: 'approvals' } }: Notice): void {
    const at = this.clock.elapsed();
    const repeated = at - (this.latest.get(title)?.at ?? -Infinity) < APART_MS;
    if (repeated || !this.wanted() || !Notification.isSupported()) return;

    const notification = new Notification({
      title,
      body: notificationBody(body),
      silent: this.window.focused,
    });
    notification.on('click', () => this.window.show(to));
    notification.show();
    this.latest.set(title, { notification, at });
  }
}
