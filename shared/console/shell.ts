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
  /** Those that are still running. */
  backgroundCommands: takes({}).gives<BackgroundCommandView[]>().refreshedBy('commands'),
  stopBackgroundCommand: takes({ handle: id }).gives(),
};
