import type { z } from 'zod';
import { CLIENT_ACTIONS } from './client';
import { DATABASE_ACTIONS } from './database';
import { FILE_ACTIONS } from './files';
import { HTTP_ACTIONS } from './http';
import { KNOWLEDGE_ACTIONS } from './knowledge';
import { DELEGATE_ACTIONS, PLAN_ACTIONS, WORKTREE_ACTIONS } from './long-work';
import { MCP_ACTIONS } from './mcp';
import { NOTIFICATION_ACTIONS } from './notification';
import { PAGE_ACTIONS } from './pages';
import { SCRIPT_ACTIONS } from './script';
import { SHELL_ACTIONS } from './shell';
import type { ActionSpec } from './spec';

const DEFINED = {
  ...FILE_ACTIONS,
  ...SHELL_ACTIONS,
  ...SCRIPT_ACTIONS,
  ...PLAN_ACTIONS,
  ...DELEGATE_ACTIONS,
  ...WORKTREE_ACTIONS,
  ...KNOWLEDGE_ACTIONS,
  ...HTTP_ACTIONS,
  ...DATABASE_ACTIONS,
  ...NOTIFICATION_ACTIONS,
  ...PAGE_ACTIONS,
  ...MCP_ACTIONS,
  ...CLIENT_ACTIONS,
};

/** An action is named by its URI's authority and path: `tool/file/read`. */
export type ActionName = keyof typeof DEFINED;

export type Params<A extends ActionName> = z.output<(typeof DEFINED)[A]['params']>;

/** What each action takes and does. Its feature, in `main/features/`, carries it out. */
export const ACTIONS: Readonly<Record<ActionName, ActionSpec>> = DEFINED;

export function isActionName(name: string): name is ActionName {
  return Object.hasOwn(ACTIONS, name);
}

/** The actions that agents can ask for, and so the ones that rules can name. */
export const ACTION_NAMES = Object.keys(ACTIONS)
  .filter(isActionName)
  .filter((name) => ACTIONS[name].only === undefined || ACTIONS[name].only === 'client');
