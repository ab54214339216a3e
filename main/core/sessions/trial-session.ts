import type { Mode } from '../../../shared/modes';
import type { Agent } from './agents';
import type { Session } from './session';
import type { Workspace } from './workspaces';

/** The session that a verdict is tried for. The agent need not exist, and nothing is run or recorded in it. */
export function trialSession(who: string | Agent, workspace: Workspace | undefined, mode: Mode): Session {
  const agent: Agent =
    typeof who === 'string' ? { id: 'trial', name: who, workspace, mode, admittedAt: 0, tokens: [] } : who;
  const { name, readOnly = false } = agent;
  return { id: 'trial', name, agent, workspace, mode, readOnly, ended: new AbortController().signal };
}
