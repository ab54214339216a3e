import { id, takes } from './method';

export interface Note {
  id: string;
  /** The root of the workspace that it belongs to. */
  workspace: string;
  name: string;
  content: string;
  /** Who saved it last, and when. */
  agent: string;
  savedAt: number;
}

/** These refresh on the `sessions` topic. */
export const memoryMethods = {
  notes: takes({}).gives<Omit<Note, 'content'>[]>(),
  note: takes({ id }).gives<Note>(),
  deleteNote: takes({ id }).gives(),
};
