import { z } from 'zod';
import { digestSchema } from '../../team/digest';
import { TEAM_ROLES } from '../../team/roster';
import type { DeviceReport } from '../../team/wire';
import { takes } from '../method';

export const DEVICES_A_PAGE = 50;
/** A device in trouble has an alert, has fallen silent, or does not have the latest policy wholly in force. */
const DEVICE_VIEWS = ['joined', 'troubled', 'gone'] as const;
export type DeviceView = (typeof DEVICE_VIEWS)[number];

export interface ListedDevice {
  id: string;
  name: string;
  owner: { id: string; name: string };
  state: 'linked' | 'away' | 'silent' | 'left' | 'removed';
  /** Unix milliseconds: when it joined or, once it has gone, when it went. */
  since: number;
  /** When it was last in reach. It is absent while it is. */
  seenAt?: number;
  /** What it last said of itself. Nothing checks it. */
  report?: DeviceReport;
  /** What stands against its chain. */
  alerts: { id: number; message: string; at: number }[];
}

interface DevicePage {
  devices: ListedDevice[];
  /** How many match the search, in each view. */
  counts: Record<DeviceView, number>;
  /** The version of the latest managed policy, or 0. */
  policy: number;
}

export const deviceMethods = {
  /** By name. Admins and auditors get every device, and others their own. `text` finds a name, an owner or an id. */
  devices: takes({
    view: z.enum(DEVICE_VIEWS).default('joined'),
    text: z.string().trim().max(200).default(''),
    page: z.int32().min(0).default(0),
  })
    .gives<DevicePage>()
    .refreshedBy('devices', 'team', 'audit')
    .onlyFor(...TEAM_ROLES),
  /** For a device of the caller's own. The link works once. */
  inviteDevice: takes({})
    .gives<{ link: string; expiresAt: number }>()
    .onlyFor(...TEAM_ROLES),
  removeDevice: takes({ id: digestSchema })
    .gives()
    .onlyFor(...TEAM_ROLES),
};
