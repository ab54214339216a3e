// What the worker says to the popup and to the script in a tab.
import type { AgentChoice } from '../../shared/surface/extension.js';
import type { AgentSession, Offer, SurfaceRequest } from '../../shared/surface/protocol.js';
import type { reachTools } from '../webmcp.js';

/** All that the popup shows of one tab. */
export interface TabView {
  phase: 'choosing' | 'asking' | 'paired' | 'ended';
  origin: string;
  reachesReins?: boolean;
  agents?: AgentChoice[];
  offers?: Offer[];
  agent?: AgentSession;
  suspended?: boolean;
  /** Why it ended, or cannot begin. */
  problem?: string;
}

export type FromPopup = { type: 'pair'; agentId: string; scope: string[] } | { type: 'revoke' };

/** A document answers only for the `origin` that is named, since its tab may have moved on in the meantime. */
export type ToContent = { origin: string } & (
  | { type: 'offers' }
  | { type: 'show'; agent?: AgentSession }
  | { type: 'request'; request: SurfaceRequest; agent?: AgentSession }
);

export type FromContent = { type: 'tools'; call: Parameters<typeof reachTools>[0] } | { type: 'revoke' };
