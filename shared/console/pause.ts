import { z } from 'zod';
import { id, takes } from './method';

/** Something that an agent had under way when the pause began, or that was approved since. */
export interface PausedWork {
  /** Its trace's id. */
  id: string;
  agent: string;
  /** Follows "<agent> wants to". */
  summary: string;
  /** What is `running` is in the hands of a client, a page or a server, which Reins cannot suspend. */
  state: 'suspended' | 'waiting' | 'running';
}

export const pauseMethods = {
  setPaused: takes({ paused: z.boolean() }).gives(),
  pausedWork: takes({}).gives<PausedWork[]>().refreshedBy('pause', 'traces', 'approvals'),
  stopPausedWork: takes({ id }).gives(),
};
