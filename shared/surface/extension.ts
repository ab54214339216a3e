// What the browser extension and Reins say to each other. Each tab has a native messaging connection of its own.
import type { GatewayMessage, Offer } from './protocol.js';

export const NATIVE_HOST = 'app.reins.browser';
/** Chromium derives it from the public key in the extension's manifest. */
export const EXTENSION_ID = 'dflifolnoldjlfbjhnnnlfpamiiamdag';

export interface AgentChoice {
  id: string;
  name: string;
  workspace?: string;
}

/** After `attach`, the tab speaks as any page does on its socket. Closing the connection ends its pairing. */
export type TabRequest =
  | { type: 'pair'; origin: string; title: string; offers: Offer[]; agentId: string; readsContent: boolean }
  | { type: 'attach'; origin: string; token: string };

export type HostMessage =
  | GatewayMessage
  /** Sent each time that Reins is reached. */
  | { type: 'ready'; agents: AgentChoice[] }
  | { type: 'down' }
  | { type: 'paired'; token: string }
  | { type: 'closed'; reason: string };
