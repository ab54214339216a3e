import type { ErrorCode, ReinsError } from './errors';
import type { Mode } from './modes';
import type { Part } from './part';
import type { Block } from './preview';
import type { CountedBallot } from './team/ballot';
import type { Requirement } from './team/reviewers';

export const TRACE_STATUSES = [
  'pending_approval',
  'running',
  'ok',
  'denied',
  'error',
  'partial_success',
  /** It was withdrawn before it ran, by its agent or with its session. */
  'cancelled',
  /** Reins stopped while the action may have been running. */
  'interrupted',
  /** It was handed to a page or a client that never reported back. */
  'unknown',
] as const;
export type TraceStatus = (typeof TRACE_STATUSES)[number];

export const VERDICTS = ['allow', 'ask', 'deny'] as const;

export interface Verdict {
  effect: (typeof VERDICTS)[number];
  /** What gave it. A `guard` is built in: a hard refusal or an always-ask. */
  by: 'guard' | 'mode' | 'rule' | 'grant' | 'person';
  reason: string;
  /** The deciding rule or grant. */
  rule?: string;
  /** On an `ask`: what the rules that matched require. All of it holds. */
  reviewers?: Requirement[];
  /** The version of the team's managed policy that was in force. */
  policy?: number;
}

export const CHANNELS = ['desktop', 'browser', 'page', 'terminal', 'hub'] as const;
export type Channel = (typeof CHANNELS)[number];

export interface Person {
  reviewer: string;
  os_account: string;
  channel: Channel;
}

export interface Decision extends Person {
  outcome: 'approved' | 'denied';
  /** UTC, in ISO 8601. Records of store format 1 have none: see `decidedAt`. */
  at?: string;
  comment?: string;
  /** Which of the card's choices was taken. */
  choice?: string;
  /** G10: the passkey signatures of those who decided from the hub. */
  ballots?: CountedBallot[];
}

export interface FileChange {
  path: string;
  change: 'created' | 'modified' | 'deleted';
}

/** A branch, a tag, the stash or HEAD. A value is an object's hash, or the full name of the ref that it points to. */
export interface RefChange {
  /** The repository's git folder, such as `.git`. */
  repository: string;
  name: string;
  before?: string;
  after?: string;
}

export interface Commit {
  hash: string;
  subject: string;
}

/** What was seen to change. With `complete: false`, more may have changed, and `note` says why. */
export interface Effects {
  /** A folder's path ends with a slash. A repository stands here as its git folder. */
  files: FileChange[];
  complete: boolean;
  note?: string;
  refs?: RefChange[];
  commits?: Commit[];
  /** The folders that were not looked into. */
  left_out?: string[];
}

export interface Step {
  name: string;
  /** Milliseconds after the trace started. */
  at_ms: number;
  detail?: string;
}

export interface Trace {
  /** Unique to this intent. It is also its W3C span id and its `approval_id`. */
  id: string;
  /** The W3C trace id, shared with any parent and children. */
  trace_id: string;
  parent_id?: string;
  /** UTC, in ISO 8601. */
  started_at: string;
  action: string;
  /** The canonical URI, redacted, with a digest in place of each large value. */
  intent: string;
  /** What it does, as a phrase that follows "wants to": `edit src/a.ts`. */
  summary: string;
  /** The workspace's folder or the page's origin. */
  scope: string;
  /** The workspace that the work belongs to, which differs from `scope` in a worktree or on an origin. */
  workspace?: string;
  /** For what a person did from the console, their name. */
  agent: string;
  agent_id?: string;
  /** The session's name and, after a slash, that of the worktree or delegate that it acted in. */
  session: string;
  /** What a person did has the session of the work that it concerns. Records of store format 1 have none. */
  session_id?: string;
  /** The number of the session's turn, where its client tells of prompts. */
  turn?: number;
  /** As the client names them. */
  model?: string;
  subagent?: string;
  /** The name of the MCP tool that was called, if it came that way. */
  tool?: string;
  /** The agent's own words for what it is doing. Nothing checks them. */
  description?: string;
  runner: 'reins' | 'client';
  status: TraceStatus;
  code?: ErrorCode;
  message?: string;
  exit_code: number | null;
  /** From request to outcome, less the wait for a person. */
  duration_ms: number;
  waited_ms: number;
  /** What was judged, and in which mode, so that other rules can be tried on it. Left out when it is very large. */
  parts?: Part[];
  mode?: Mode;
  verdict?: Verdict;
  decision?: Decision;
  /** The approvals that were counted while more were needed. Once there is a decision, they are in it. */
  ballots?: CountedBallot[];
  effects?: Effects;
  steps: Step[];
  /** A person has erased all that it said of the action itself. */
  erased?: { at: string; reviewer: string };
}

/** When a person decided. Where the decision does not say, the step that tells of it does. */
export function decidedAt({ decision, steps, started_at }: Trace): string | undefined {
  if (!decision || decision.at) return decision?.at;
  const step = steps.findLast(({ name }) => name === decision.outcome);
  return new Date(Date.parse(started_at) + (step?.at_ms ?? 0)).toJSON();
}

/** The bulky part of a trace, which the audit chain binds by digest. */
export interface TraceContent {
  preview?: Block[];
  output?: Block[];
  /** The diffs of what it was seen to change, where the preview does not already show them. */
  changes?: Block[];
}

/** What an agent is told. An action's own data (`content`, `stdout`) stands beside these fields. */
export interface Result {
  status: 'ok' | 'pending_approval' | 'running' | 'denied' | 'error' | 'partial_success';
  trace_id: string;
  approval_id?: string;
  code?: ErrorCode;
  message?: string;
  [data: string]: unknown;
}

/** For a call that never reached the gate. All zeros is W3C's way of saying that there is no trace. */
export function untraced({ status, code, message }: ReinsError): Result {
  return { status, trace_id: '0'.repeat(32), code, message };
}
