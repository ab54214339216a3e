import type { TrailAlert } from '../shared/console/hub/trail';
import type { RemoteCard } from '../shared/team/wire';
import type { Db } from './database/schema';
import type { Device } from './devices/device';

/** Something that people should hear of even when they are not looking at the hub. */
export type Occasion = { device: Pick<Device, 'id' | 'name' | 'owner'> } & (
  | { kind: 'card_opened'; /** Its id on the hub. */ id: string; card: RemoteCard }
  | { kind: 'device_silent'; since: number }
  | { kind: 'device_left' }
  | { kind: 'trail_alert'; alert: Pick<TrailAlert, 'kind' | 'message'> }
);

type Listener = (occasion: Occasion, transaction: Db) => Promise<void>;

/** A listener hears of each occasion once, on one process, inside the transaction that brings it about. */
export class Occasions {
  private readonly listeners: Listener[] = [];

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  async raise(occasion: Occasion, transaction: Db): Promise<void> {
    for (const listener of this.listeners) await listener(occasion, transaction);
  }
}
