import { id, takes } from './method';

export interface BackgroundCommandView {
  handle: string;
  agent: string;
  session: string;
  command: string;
  confined: boolean;
  startedAt: number;
}

export const shellMethods = {
  /** Why commands cannot be confined here, with the fix, if they cannot. The first call waits for the self-test. */
  sandbox: takes({}).gives<{ problem?: string }>(),
  /** Those that are still running. */
  backgroundCommands: takes({}).gives<BackgroundCommandView[]>().refreshedBy('commands'),
  stopBackgroundCommand: takes({ handle: id }).gives(),
};
