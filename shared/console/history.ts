import { z } from 'zod';
import { LIMITS } from '../limits';
import type { Block } from '../preview';
import type { Commit, FileChange, RefChange } from '../trace';
import { id, takes } from './method';

export interface FileDiff extends FileChange {
  /** Counts of lines. */
  added: number;
  removed: number;
  /** For a file with changed lines: it stays the same for as long as its diff does. */
  version?: string;
  /** It lies in a dependency or build folder. */
  generated?: true;
  /**
   * A `diff` for text, and `facts` for the rest: a mode, a link, a binary or secret file, a repository.
   * Absent if none were asked for, or once an answer has grown large. Ask again with its path in `paths`.
   */
  blocks?: Block[];
}

/** What a session or one action changed, less what has been taken back and what others changed in between. */
export interface ChangeSet {
  root: string;
  /** By path, with generated files last. */
  files: FileDiff[];
  refs: RefChange[];
  /** Oldest first, each with the trace that made it. */
  commits: (Commit & { trace: string })[];
  /** The paths whose changes have been taken back, each with the trace that did so. */
  undone: { path: string; by: string }[];
  /** Sentences about what is missing from this. */
  notes: string[];
}

/** What rolling back would do to one file, or to a repository's branches, HEAD, stash and index. */
export interface RollbackFile extends FileDiff {
  /** Someone has changed other lines of it since, and those stay. */
  merged?: true;
  /** Why a person must choose between keeping it as it is and restoring it as `blocks` shows. */
  question?: string;
  /** Why it cannot be restored. */
  obstacle?: string;
}

export interface RollbackPreview {
  root: string;
  files: RollbackFile[];
  /** What was done outside the workspace, such as a push or a request, and so stays done. */
  lasting: { trace: string; summary: string }[];
  notes: string[];
}

export interface UndoPreview {
  /** A command's files only "changed while this ran": the user may have saved some of them. */
  by: 'tool' | 'command';
  /** Each has what undoing would do to it, or why it cannot be restored. */
  files: (FileChange & ({ undo: Block } | { obstacle: string }))[];
}

const paths = z.array(z.string().max(LIMITS.pathLength)).max(LIMITS.historyEntries);

/** Names some work: one `trace`, or a `session`. */
const work = {
  trace: id.optional(),
  session: id.optional(),
  /** Only what the session changed from this time on, in milliseconds. */
  since: z.int().optional(),
  /** The root of a worktree that the session worked in. Without it, the session's own workspace is meant. */
  root: z.string().max(LIMITS.pathLength).optional(),
  /** Only these files. */
  paths: paths.optional(),
};
export type Work = z.infer<z.ZodObject<typeof work>>;

/** Each query gives null when nothing is kept of that work. */
export const historyMethods = {
  changes: takes({ ...work, diffs: z.enum(['none', 'hunks', 'whole']).default('hunks') })
    .gives<ChangeSet | null>()
    .refreshedBy('history'),
  rollbackPreview: takes(work).gives<RollbackPreview | null>(),
  /** A file with a question must be in `keep` or in `restore`. `trace` is the rollback's own, which undoes it. */
  rollback: takes({ ...work, keep: paths.default([]), restore: paths.default([]) }).gives<{
    trace: string;
    files: number;
  }>(),
  undoPreview: takes({ id }).gives<UndoPreview | null>(),
  undo: takes({ id, paths: paths.min(1) }).gives(),
};
