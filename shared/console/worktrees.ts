import { z } from 'zod';
import type { FileDiff } from './history';
import { id, takes } from './method';

export type WorktreeState = 'open' | 'sealed' | 'sent back' | 'merged' | 'merged by hand' | 'discarded';

export interface WorktreeView {
  handle: string;
  name: string;
  agent: string;
  /** Those that have worked in it, starting with the one that opened it. */
  sessions: { id: string; name: string }[];
  /** The parent workspace's root. */
  workspace: string;
  /** Its own root, which is the `scope` of its traces. */
  root: string;
  branch: string;
  /** `merged` lasts only while its folder could not be cleaned up, because it changed again. */
  state: WorktreeState;
  openedAt: number;
  /** The sealed commit and its message. */
  revision?: string;
  message?: string;
  /** What it was sent back with. */
  comment?: string;
}

export interface WorktreeReview {
  revision: string;
  /** The branch that it would be merged into. */
  into: string;
  files: FileDiff[];
  /** Why it cannot be merged now, if it cannot. */
  obstacle?: string;
}

export const worktreeMethods = {
  worktrees: takes({}).gives<WorktreeView[]>().refreshedBy('worktrees'),
  /** Of a sealed one. */
  worktreeReview: takes({ handle: id }).gives<WorktreeReview>().refreshedBy('worktrees'),
  /** All of one workspace, in this order, each at the revision that was reviewed. It is all or nothing. */
  mergeWorktrees: takes({
    worktrees: z
      .array(z.strictObject({ handle: id, revision: id }))
      .min(1)
      .max(16),
    /** The branch that the review named. By default it is the one that they were opened from. */
    into: z.string().max(1000).optional(),
  }).gives<{ commit: string; branch: string }>(),
  sendBackWorktree: takes({
    handle: id,
    revision: id,
    comment: z.string().trim().min(1).max(10_000),
  }).gives(),
  discardWorktree: takes({ handle: id }).gives(),
};
