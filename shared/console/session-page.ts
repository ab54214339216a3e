import { z } from 'zod';
import { TEAM_ROLES } from '../team/roster';
import type { Commit, Decision, TraceStatus } from '../trace';
import { id, takes } from './method';

/** What follows from one prompt. Times are Unix milliseconds. */
export interface TurnView {
  /** Counts from 1 in each session. */
  number: number;
  startedAt: number;
  /** When the agent said that it had finished. */
  endedAt?: number;
  model?: string;
  /** The person's words and the agent's last ones, masked. Absent unless the client gave them and they are kept. */
  prompt?: string;
  reply?: string;
}

/** The little of a trace that a session's page lists. */
export interface SessionAction {
  /** The trace's id. */
  id: string;
  at: number;
  summary: string;
  status: TraceStatus;
  /** An `inner` one was asked for by a script or a command. A `person` acted on the session's work, as in a rollback. */
  from: 'agent' | 'inner' | 'person';
  onlyReads: boolean;
  /** It was seen to change something in the workspace: these many files, or only a folder or a repository. */
  changed: boolean;
  files: number;
  commits?: Commit[];
  turn?: number;
  description?: string;
  subagent?: string;
  /** The worktree or delegate that it acted in. */
  place?: string;
  decision?: Pick<Decision, 'outcome' | 'reviewer' | 'comment'>;
  /** Why it was refused or failed, unless a person's decision says so. */
  problem?: string;
}

export interface SessionActions {
  /** In the order in which they ended. */
  ended: SessionAction[];
  /** The `after` that gives those that end later. */
  through: number;
  /** Further ones have ended already. */
  more: boolean;
  /** It changes when a trace is erased, and those that were given before must then be fetched again. */
  erasure: number;
}

export interface Tally {
  actions: number;
  denied: number;
}

export interface SessionSummary extends Tally {
  id: string;
  name: string;
  workspace?: string;
  /** A `stopped` session was ended by a person. A hub is not told whether one goes on. */
  state?: 'open' | 'ended' | 'stopped';
  /** On a hub: whose it is, and on which device. */
  person?: string;
  deviceName?: string;
  /** What its client waits for from the user. */
  waiting?: { for: 'prompt' | 'answer'; message?: string };
  /** The start of its first prompt. */
  title?: string;
  model?: string;
  turns: number;
  startedAt: number;
  lastActiveAt: number;
}

export interface FoundSession extends SessionSummary {
  /** Where a search found its text, unless that was in the session's name or folder. */
  match?: { in: 'commit' | 'prompt' | 'action'; text: string };
}

export const MOST_SESSIONS_LISTED = 200;

export const sessionPageMethods = {
  /** Most recently active first. `text` is looked for in names, folders, prompts, actions, files and commits. */
  findSessions: takes({
    text: z.string().trim().max(200).default(''),
    limit: z.int().min(1).max(MOST_SESSIONS_LISTED).default(10),
  })
    .gives<{ sessions: FoundSession[]; more: boolean }>()
    .refreshedBy('agents', 'traces')
    .openTo(...TEAM_ROLES),
  session: takes({ id })
    .gives<SessionSummary | null>()
    .refreshedBy('agents', 'traces')
    .openTo(...TEAM_ROLES),
  sessionTurns: takes({ id }).gives<TurnView[]>().refreshedBy('turns'),
  /** `open` are those that wait or run now. */
  sessionActions: takes({ id, after: z.int().min(0).default(0) })
    .gives<SessionActions & { open: SessionAction[] }>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
};
