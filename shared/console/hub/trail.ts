import { z } from 'zod';
import type { AlertKind } from '../../audit';
import { takes } from '../method';

/** Trouble with a device's chain. It is raised once, and stands until an admin acknowledges it. */
export interface TrailAlert {
  id: number;
  device: string;
  deviceName: string;
  kind: AlertKind;
  /** A whole sentence or two, which name the device. */
  message: string;
  /** Unix milliseconds. */
  at: number;
  acknowledged?: { at: number; by: string; note: string };
}

export const trailMethods = {
  /** Those that stand come first, and then the latest. Members and reviewers get those of their own devices. */
  trailAlerts: takes({})
    .gives<TrailAlert[]>()
    .refreshedBy('audit')
    .onlyFor('admin', 'auditor', 'reviewer', 'member'),
  /** It is recorded, with the note. Both branches of the chain stay as they are. */
  acknowledgeAlert: takes({ id: z.int32(), note: z.string().trim().min(1).max(2000) })
    .gives()
    .onlyFor('admin'),
};
