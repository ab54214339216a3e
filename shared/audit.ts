import type { Person, Trace } from './trace';

/** A trace as it stood when it was accepted over REST, when it asked a person, when it was about to run, and when it ended. */
export interface TraceEvent {
  type: 'trace.received' | 'trace.asked' | 'trace.started' | 'trace.ended';
  trace: Trace;
}

/** Anything else that an auditor should know of: `agent.admitted`, `mode.changed`, `app.started`. */
export interface ControlEvent {
  type: `${'app' | 'agent' | 'session' | 'workspace' | 'mode' | 'policy' | 'settings' | 'page' | 'auth' | 'grant' | 'audit' | 'client' | 'server' | 'memory' | 'team' | 'hub'}.${string}`;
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

/** A time in which Reins let nothing through, or was not there to see. With no `to`, it still lasts. */
export interface Gap {
  cause: 'stopped' | 'crashed' | 'paused' | 'pruned';
  from?: string;
  to?: string;
}

export interface ChainFault {
  /** The first record that is wrong or, for `rebuilt`, the first that may be. */
  seq: number;
  kind: 'edited' | 'removed' | 'inserted' | 'reordered' | 'cut' | 'rebuilt' | 'forged';
  message: string;
}

/**
 * Why a hub began a new branch of a device's chain: its records differ from those that it sent before, some never came,
 * or it had left the team for a time.
 */
export const BRANCH_CAUSES = ['fork', 'gap', 'rejoined'] as const;
export type BranchCause = (typeof BRANCH_CAUSES)[number];
/** A device also raises one by having fewer records than it has sent, or by saying that its own store is broken. */
export type AlertKind = 'fork' | 'gap' | 'rollback' | 'fault';

export interface Verification {
  ok: boolean;
  /** How many were found to be sound. */
  records: number;
  /** The SHA-256 of the signer's public key. */
  fingerprint?: string;
  fault?: ChainFault;
  /** Of a store: the records after its last checkpoint, which no signature covers yet. */
  unsigned?: number;
  /** Of a bundle: false for a selection, which cannot prove that nothing was left out. */
  complete?: boolean;
  /** Of a bundle: the records whose intent was shortened, for which only the bundle's signature vouches. */
  abridged?: number;
  /** Of a bundle: the name of the machine that made it, as its signer gives it. */
  machine?: string;
  /** The records up to this one were removed by retention, under a signed marker. */
  prunedThrough?: number;
  /** Of a bundle that holds a team's log. */
  teams?: VerifiedTeam[];
  ballots?: ProvenBallot[];
  /** Of a team's bundle, in which the hub's own chain has the signer's fingerprint for its device. */
  chains?: VerifiedChain[];
  /** The records whose device claims a ballot that does not hold. */
  unproven?: { device: string; seq: number }[];
}

export interface VerifiedTeam {
  id: string;
  name: string;
  origin: string;
  hubKey: string;
  entries: number;
}

export interface VerifiedChain {
  device: string;
  name: string;
  owner: string;
  cause?: BranchCause;
  /** The hub has nothing of this chain up to that record, or has `pruned` it. */
  after: number;
  pruned: boolean;
  complete: boolean;
  records: number;
}

/** A decision that a passkey on the roster signed, for that device and that trace. */
export interface ProvenBallot {
  device: string;
  seq: number;
  trace: string;
  summary: string;
  /** What became of the request. One approval does not mean that it ran: it may have needed more. */
  status: string;
  outcome: 'approved' | 'denied';
  /** When the device says that it counted it. */
  at: string;
  person: string;
  name: string;
  /** The person, or that passkey, has since been taken off the roster. */
  revokedSince?: true;
}
