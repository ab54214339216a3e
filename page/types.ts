import type { AgentSession, CapabilityEffect, PageSession } from '../shared/surface/protocol.js';
import type { Input, Schema } from './schema.js';

/** Something that the page shows and that record actions act on, such as a row. */
export interface PageRecord {
  id: string;
  /** What a person calls it. Prompts name the record by this. */
  label?: string;
  fields?: Record<string, unknown>;
}

export interface Feedback {
  message: string;
  severity: 'error' | 'warning' | 'info' | 'success';
  field?: string;
}

export interface Declaration<S extends Schema> {
  description: string;
  /** A destructive capability never runs without a person. */
  effect: CapabilityEffect;
  /** JSON Schema for an object. Without one, the capability takes no input. */
  input?: S;
}

/** Pling's back ends rename `token` to `pageToken`. Either will do. */
export type IssuedSession = Omit<PageSession, 'token'> & ({ token: string } | { pageToken: string });

interface CommonOptions {
  /** The document's title by default. */
  title?: string;
  /** Where Reins listens, for pairing with no back end. */
  reinsUrl?: string;
  /** Who asks before a destructive capability. The page asks anyway if its gateway cannot. */
  approvals?: 'page' | 'reins';
  /** `false` hides the pairing panel, for an app that draws its own. Prompts still appear. */
  widget?: boolean;
  /** The signed-in user's records, as they are now. */
  records?: () => PageRecord[];
  state?: () => Record<string, unknown>;
  feedback?: () => Feedback[];
}

/** `user` is the signed-in user's id. A pairing made under one id is never used under another. */
export type PageOptions = CommonOptions &
  ({ user?: string; session?: undefined } | { user: string; session: () => Promise<IssuedSession> });

export interface PageStatus {
  connection: 'off' | 'connecting' | 'connected';
  agent?: AgentSession;
  pairing?: { code: string; expiresAt: number };
  /** What went wrong and what to do about it, in words for the user. */
  problem?: string;
}

export interface DomAllowlist {
  selectors: string[];
  styleProperties?: string[];
}

export interface StorageAllowlist {
  keyPrefixes: string[];
}

/** Whatever declares capabilities returns a function that withdraws them. */
export interface ReinsPage {
  /** What `run` returns goes to the agent as data, and what it throws as an error. */
  action<const S extends Schema>(
    id: string,
    action: Declaration<S> & { run(input: Input<S>): unknown },
  ): () => void;
  /** An action on one of `records()`, which the agent names in `input.record`. Its scope is `id@`. */
  recordAction<const S extends Schema>(
    id: string,
    action: Declaration<S> & { run(record: PageRecord, input: Input<S>): unknown },
  ): () => void;
  exposeDom(allowed: DomAllowlist): () => void;
  exposeStorage(allowed: StorageAllowlist): () => void;
  /**
   * Follows the page's WebMCP tools as they come and go. It rejects in a browser without WebMCP.
   * A tool that is not read-only counts as destructive, unless `writes` names it.
   */
  exposeWebMcp(grades?: { writes: string[] }): Promise<() => void>;

  readonly status: PageStatus;
  subscribe(listener: (status: PageStatus) => void): () => void;
  /** Puts a code in `status.pairing`, or the reason why not in `status.problem`. */
  pair(): Promise<void>;
  revoke(): Promise<void>;
  /** Revokes the agent, forgets the session and removes the widget. Call it when the user signs out. */
  close(): Promise<void>;
}
