import type { Person, Trace } from './trace';

/** A trace as it stood when it asked a person, when it was about to run, and when it ended. */
export interface TraceEvent {
  type: 'trace.asked' | 'trace.started' | 'trace.ended';
  trace: Trace;
}

/** Anything else that an auditor should know of: `agent.admitted`, `mode.changed`, `app.started`. */
export interface ControlEvent {
  type: `${'app' | 'agent' | 'workspace' | 'mode' | 'policy' | 'settings' | 'page' | 'auth' | 'grant'}.${string}`;
  summary: string;
  /** Absent when Reins did it, or when a file changed. */
  by?: Person;
  before?: unknown;
  after?: unknown;
}

export type AuditEvent = TraceEvent | ControlEvent;

/** What is stored and hashed. */
export type AuditRecord = AuditEvent & {
  /** UTC, in ISO 8601. */
  at: string;
  content_digest?: string;
};
