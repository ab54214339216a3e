import type { Mode } from '../../../shared/modes';
import type { Agent } from './agents';
import type { Session } from './sessions';
import type { Workspace } from './workspaces';

/** A session with no connection behind it: for trying a verdict, and for what a person does themselves. */
export function standInSession(
  who: string | Agent,
  workspace: Workspace | undefined,
  mode: Mode = 'manual',
): Session {
  const agent: Agent =
    typeof who === 'string' ? { id: '', name: who, workspace, mode, admittedAt: 0, tokens: [] } : who;
  const times = { startedAt: 0, lastActiveAt: 0, expiresAt: Infinity };
  const { name, readOnly = false } = agent;
  return {
    id: '',
    name,
    agent,
    workspace,
    via: 'rest',
    mode,
    readOnly,
    ended: new AbortController().signal,
    ...times,
  };
}
