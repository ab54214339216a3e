import type { Mode } from '../modes';
import { type Settings, settingsSchema } from '../settings';
import type { Address } from './address';
import { id, takes } from './method';

/** A condition that needs a person's attention, with its cause and its fix. */
export interface Alert {
  id: string;
  message: string;
  /** Where its cause is shown. */
  to?: Address;
  /** Nothing is broken, so it can be dismissed. */
  advisory?: true;
}

/** What the host tells a person outside the window. */
export interface Notice {
  title: string;
  body: string;
  /** Where a click on it leads. By default, that is Approvals. */
  to?: Address;
}

export interface Status {
  version: string;
  channel: 'desktop' | 'browser';
  paused: boolean;
  dataDir: string;
  mcpUrl: string;
  /** Where the signing key is kept: the OS keychain or, with none, an owner-only file. */
  keyStorage: 'keychain' | 'file';
  /** Where the trail is being sent over OTLP. Absent until the `OTEL_*` variables name a place. */
  telemetryEndpoint?: string;
  /** The modes that a session can be given in this run. */
  modes: Mode[];
  alerts: Alert[];
  settings: Settings;
  /** While the demo runs, the address of its Todo app. */
  demoUrl?: string;
  /** The demo's session, once its agent has finished a task. */
  demoSession?: string;
}

export const appMethods = {
  status: takes({}).gives<Status>().refreshedBy('status'),
  dismissAlert: takes({ id }).gives(),
  updateSettings: takes(settingsSchema.partial().shape).gives(),
};
