import { z } from 'zod';
import type { FromDevice, FromHub } from '../../shared/team/wire';
import type { Db } from '../database/schema';

export interface Device {
  /** The fingerprint of `key`, its audit key. */
  id: string;
  key: string;
  name: string;
  owner: string;
}

export type Message<Type extends FromDevice['type']> = Extract<FromDevice, { type: Type }>;

/** Has the process that holds a device's link read again whether that link still stands, and what waits for it. */
export const NUDGE = { name: 'device', payload: z.string() };

/** What a link lends to the code that deals with its cards. */
export interface Line {
  device: Device;
  /** A transaction that no newer link can overtake. It throws if one has already taken this one's place. */
  write(work: (transaction: Db) => Promise<void>): Promise<void>;
  /** Sends all of the team's log that the device lacks, and then these. */
  sendAfterLog(messages: FromHub[]): Promise<void>;
}

/** Deals with one link's cards. It gets one call at a time. */
export interface Desk {
  receive(message: Message<'waiting' | 'card' | 'ended' | 'counted'>): Promise<void>;
  /** Sends the ballots that wait for the device. */
  deliver(): Promise<void>;
}

/** What devices need of the feature that keeps their cards. */
export interface CardKeeper {
  deskFor(line: Line): Desk;
  /** These devices have lost their links. */
  unlinked(devices: string[], transaction: Db): Promise<void>;
  /** This device is no longer the team's, so its cards end. */
  parted(device: string, transaction: Db): Promise<void>;
}
