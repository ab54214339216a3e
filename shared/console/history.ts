import { z } from 'zod';
import type { Block } from '../preview';
import type { FileChange } from '../trace';
import { id, takes } from './method';

export interface UndoPreview {
  /** A command's files only "changed while this ran": the user may have saved some of them. */
  by: 'tool' | 'command';
  /** Each has what undoing would do to it, or why it cannot be restored. */
  files: (FileChange & ({ undo: Block } | { obstacle: string }))[];
}

export const historyMethods = {
  /** Null when nothing is kept for that trace. */
  undoPreview: takes({ id }).gives<UndoPreview | null>(),
  undo: takes({ id, paths: z.array(z.string().max(4096)).min(1).max(10_000) }).gives(),
};
