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

export const memoryMethods = {
  notes: takes({}).gives<Omit<Note, 'content'>[]>().refreshedBy('notes'),
  note: takes({ id }).gives<Note>().refreshedBy('notes'),
  deleteNote: takes({ id }).gives(),
};
