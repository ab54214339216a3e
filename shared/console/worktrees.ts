import { z } from 'zod';
import type { Block } from '../preview';
import { id, takes } from './method';

export interface WorktreeView {
  handle: string;
  name: string;
  agent: string;
  /** The parent workspace's root. */
  workspace: string;
  /** Its own root, which is the `scope` of its traces. */
  root: string;
  branch: string;
  /** `merged` lasts only while its folder could not be cleaned up, because it changed again. */
  state: 'open' | 'sealed' | 'merged';
  openedAt: number;
  /** The sealed commit and its message. */
  revision?: string;
  message?: string;
}

export interface WorktreeReview {
  revision: string;
  /** The branch that it would be merged into. */
  into: string;
  /** One for each file. */
  blocks: Block[];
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
  }).gives(),
  discardWorktree: takes({ handle: id }).gives(),
};
