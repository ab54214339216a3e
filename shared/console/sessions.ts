import { z } from 'zod';
import { type Mode, MODES } from '../modes';
import { TEAM_ROLES } from '../team/roster';
import type { Disconnected } from './clients';
import { folder, id, takes } from './method';

export const agentName = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,63}$/u, 'must be 1 to 64 letters, digits, spaces, dots and dashes');

export interface WorkspaceView {
  id: string;
  root: string;
}

export interface TrustedWorkspace extends WorkspaceView {
  /** Set once the folder that was trusted is no longer at its path. No agent can work in it then. */
  fate?: 'missing' | 'replaced';
}

/** A way in. */
export type Via = 'http' | 'stdio' | 'hook' | 'rest';

export interface SessionView {
  id: string;
  name: string;
  via: Via[];
  mode: Mode;
  /** Unix milliseconds. */
  startedAt: number;
  lastActiveAt: number;
  /** The names of its open delegates. */
  delegates: string[];
}

export interface AgentView {
  id: string;
  name: string;
  workspace?: WorkspaceView;
  /** It claimed a pairing code at the embedded gateway, and has that one page and nothing else. */
  guest?: true;
  /** The mode in which its new sessions start. */
  mode: Mode;
  /** It can only read, whatever its mode and the rules. */
  readOnly: boolean;
  /** When its hook last began a session. Without one, Reins sees only its MCP calls. */
  hookSeenAt?: number;
  admittedAt: number;
  /** When its newest token expires. Absent for an agent that has none. */
  tokenExpiresAt?: number;
  sessions: SessionView[];
  /** The latest sessions that a person ended. Their calls are refused until they are reopened. */
  stopped: { id: string; name: string; endedAt: number }[];
}

export const sessionMethods = {
  agents: takes({}).gives<AgentView[]>().refreshedBy('agents'),
  workspaces: takes({}).gives<TrustedWorkspace[]>().refreshedBy('workspaces'),
  /** What a person must be told before they trust this folder. Null for an ordinary one. */
  folderWarning: takes({ root: folder }).gives<string | null>(),
  /** A folder that has a warning is refused unless the person was `warned`. */
  trustWorkspace: takes({ root: folder, warned: z.boolean().optional() }).gives<WorkspaceView>(),
  /** Also revokes its agents, drops what was accepted of its repository's rules, and disconnects its clients. */
  forgetWorkspace: takes({ id }).gives<Disconnected>(),
  /** The OS's folder picker, where `status.channel` is `desktop`. Null when it is cancelled. */
  pickFolder: takes({}).gives<string | null>(),
  /** The command with which a client starts `reins mcp` for this workspace. */
  stdioCommand: takes({ workspaceId: id }).gives<{
    command: string;
    args: string[];
    env?: Record<string, string>;
  }>(),
  /** Admits an agent that connects over HTTP. The token is given once and must not be kept. It `joined` an agent that had this name already. */
  createToken: takes({ name: agentName, workspaceId: id }).gives<{
    token: string;
    expiresAt: number;
    joined: boolean;
  }>(),
  revokeAgent: takes({ id }).gives(),
  /** Sets the agent's remembered default. Its open sessions follow, except those that were given a stricter mode. */
  setAgentMode: takes({ id, mode: z.enum(MODES) }).gives(),
  setAgentReadOnly: takes({ id, readOnly: z.boolean() }).gives(),
  setSessionMode: takes({ id, mode: z.enum(MODES) }).gives(),
  endSession: takes({ id }).gives(),
  reopenSession: takes({ id }).gives(),
  /** The latest sessions that have made a call, open or ended, most recently active first. */
  recentSessions: takes({})
    .gives<{ id: string; name: string; startedAt: number }[]>()
    .refreshedBy('agents', 'traces')
    .openTo(...TEAM_ROLES),
};
