import { z } from 'zod';
import { type ActionSpec, path, text } from './spec';

const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, 'use up to 40 lower-case letters, digits and dashes');
const handle = text(100);

export const PLAN_ACTIONS = {
  'tool/plan/read': {
    tool: 'read_plan',
    effect: 'read',
    attempt: 'read its plan',
    sessionOnly: true,
    description: 'Read the plan as it stands.',
    params: z.strictObject({}),
    where: [],
  },
  'tool/plan/write': {
    tool: 'write_plan',
    effect: 'write',
    attempt: 'write its plan',
    sessionOnly: true,
    description: 'Replace the plan, in Markdown, up to 12 KiB.',
    params: z.strictObject({ plan: text(1_000_000).min(1) }),
    where: [],
  },
  'tool/plan/exit': {
    tool: 'exit_plan_mode',
    effect: 'write',
    attempt: 'leave plan mode',
    sessionOnly: true,
    description: 'Ask a person to approve the plan. They choose the mode in which you then work.',
    params: z.strictObject({}),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;

export const DELEGATE_ACTIONS = {
  'tool/delegate/open': {
    tool: 'delegate_open',
    effect: 'read',
    attempt: 'open the read-only delegate {name}',
    sessionOnly: true,
    description:
      'Make a read-only place for a subagent, which never asks a person. Have the subagent pass its handle as `within`.',
    params: z.strictObject({
      name,
      paths: z.array(path).min(1).max(50).optional().describe('The only folders and files that it may read'),
    }),
    where: [],
  },
  'tool/delegate/close': {
    tool: 'delegate_close',
    effect: 'read',
    attempt: 'close the delegate {handle}',
    sessionOnly: true,
    description: 'End a delegate. It also ends with this session.',
    params: z.strictObject({ handle }),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;

export const WORKTREE_ACTIONS = {
  'tool/worktree/open': {
    tool: 'worktree_open',
    effect: 'write',
    attempt: 'open worktrees named {names}',
    sessionOnly: true,
    description:
      'Open git worktrees at HEAD, with the installed packages. Pass a handle as `within`: edits and sandboxed commands there run unasked. Do not commit; call worktree_finish.',
    params: z.strictObject({ names: z.array(name).min(1).max(4) }),
    where: [],
  },
  'tool/worktree/list': {
    tool: 'worktree_list',
    repeats: true,
    effect: 'read',
    attempt: 'list its worktrees',
    description: 'List your worktrees, with their handles and what has become of them.',
    params: z.strictObject({}),
    where: [],
  },
  'tool/worktree/finish': {
    tool: 'worktree_finish',
    effect: 'write',
    attempt: 'seal the worktree {within}',
    description:
      'Seal all changes in a worktree as a commit, for a person to review and merge. Call it again after further changes.',
    params: z.strictObject({
      within: handle.describe("The worktree's handle"),
      message: text(10_000).trim().min(1).describe('The commit message'),
    }),
    where: [],
  },
  'tool/worktree/merge': {
    only: 'person',
    effect: 'write',
    attempt: 'merge worktrees',
    description: 'Merge sealed worktrees, in order.',
    params: z.strictObject({
      worktrees: z.array(z.strictObject({ handle, revision: text(64) })),
      into: text(1000).optional(),
    }),
    where: [],
  },
  'tool/worktree/send-back': {
    only: 'person',
    effect: 'write',
    attempt: 'send back the worktree {handle}',
    description: 'Unseal a worktree, and give its agent a comment.',
    params: z.strictObject({ handle, revision: text(64), comment: text(10_000) }),
    where: [],
  },
  'tool/worktree/discard': {
    only: 'person',
    effect: 'destructive',
    attempt: 'discard the worktree {handle}',
    description: 'Remove a worktree and its branch.',
    params: z.strictObject({ handle }),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;
