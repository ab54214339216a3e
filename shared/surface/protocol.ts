// Pling's Agent Surface, with Reins' few additions marked. The page client bundles this file, so it imports nothing.

export const BRIDGE = 'pling.bridge/0.1';
export const SURFACE = 'pling.surface/0.1';

/** A page stops reconnecting after these. */
export const CLOSE = { replaced: 4001, revoked: 4002, expired: 4003 } as const;

export const DEFAULT_REINS_URL = 'http://127.0.0.1:7346';

/** Reins: where a page with no back end asks for a session, with `{ offers: Offer[] }`. */
export const LOCAL_SESSIONS_PATH = '/v1/local/page-sessions';

export const CAPABILITY_EFFECTS = ['read', 'write', 'destructive'] as const;
export type CapabilityEffect = (typeof CAPABILITY_EFFECTS)[number];

/** Reins: what the person is shown before pairing. The ids become the page session's scope. */
export interface Offer {
  id: string;
  description?: string;
  effect?: CapabilityEffect;
}

/** Reins: Ponytail's `dom` and `storage` travel as capabilities under these ids, so any gateway can carry them. */
export const PAGE_ACTION_CAPABILITIES = {
  'dom/element/click': 'dom.element.click',
  'dom/element/fill': 'dom.element.fill',
  'dom/element/outline': 'dom.element.outline',
  'dom/element/style': 'dom.element.style',
  'dom/element/text': 'dom.element.text',
  'storage/local/get': 'storage.local.get',
  'storage/local/set': 'storage.local.set',
} as const;

export interface PageSession {
  pageSessionId: string;
  token: string;
  expiresAt: number;
  tenantId: string;
  surfaceUrl: string;
  pairingUrl: string;
  agentSessionsUrl: string;
  mcpUrl: string;
  scope: string[];
}

export interface AgentSession {
  sessionId: string;
  agentId: string;
  userId: string;
  scope: string[];
  expiresAt: number;
  revokedAt?: number;
}

export interface SurfaceRequest {
  protocol: typeof SURFACE;
  id: string;
  /** Reins adds `preview`, for a capability that is listed with `previews: true`. It changes nothing. */
  method: 'describe' | 'invoke' | 'preview';
  capability?: string;
  input?: Record<string, unknown>;
  /** Reins: the state of the preview that this invoke rests on. If that has changed, the page refuses. */
  state?: string;
}

/** Reins: what a call would do, in the page's words. */
export interface CallPreview {
  /** Follows "wants to". */
  deed: string;
  facts: [string, string][];
  state: string;
}

export type GatewayMessage =
  /** Reins adds `approvals`: it asks a person before any destructive capability that the page does not ask about. */
  | { type: 'hello_ack'; protocol: typeof BRIDGE; approvals?: true }
  | { type: 'agent_session'; action: 'opened' | 'closed'; session: AgentSession }
  | { type: 'request'; requestId: string; request: SurfaceRequest }
  /** Reins: close the prompt, and answer `CANCELLED` if the request has not begun to run. */
  | { type: 'cancel'; requestId: string };
