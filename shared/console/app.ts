import { z } from 'zod';
import type { Mode } from '../modes';
import { type Settings, settingsSchema } from '../settings';
import { takes } from './method';

export interface Status {
  version: string;
  channel: 'desktop' | 'browser';
  paused: boolean;
  dataDir: string;
  mcpUrl: string;
  /** Where the signing key is kept: the OS keychain or, with none, an owner-only file. */
  keyStorage: 'keychain' | 'file';
  /** Why commands cannot be confined here, with the fix. Absent when they are. */
  sandboxProblem?: string;
  /** Where the trail is being sent over OTLP. Absent until the `OTEL_*` variables name a place. */
  telemetryEndpoint?: string;
  /** The modes that a session can be given in this run. */
  modes: Mode[];
  /** Whatever needs a person's attention now, each with its cause and its fix. */
  alerts: { id: string; message: string }[];
  settings: Settings;
  /** While the demo runs, the address of its Todo app. */
  demoUrl?: string;
}

export const appMethods = {
  status: takes({}).gives<Status>().refreshedBy('status').openTo('reviewer', 'auditor'),
  setPaused: takes({ paused: z.boolean() }).gives(),
  updateSettings: takes(settingsSchema.partial().shape).gives(),
};
