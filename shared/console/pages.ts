import { z } from 'zod';
import type { Offer } from '../surface/protocol';
import { id, takes } from './method';

const code = z.string().trim().min(1).max(128);
export const scopeSchema = z.array(z.string().trim().min(1).max(256)).min(1).max(256);

/** A page paired to an agent. */
export interface BindingView {
  id: string;
  agentId: string;
  agent: string;
  /** What the page or its tenant calls itself. */
  title: string;
  /** The page's origin or, behind another gateway, that gateway's. */
  origin: string;
  via: 'embedded' | 'remote' | 'extension';
  /** The signed-in user, where a back end vouches for one. Absent means unverified. */
  user?: string;
  scope: string[];
  /** Whether the agent may see the page's records and state. */
  readsContent: boolean;
  /** Behind another gateway, this is as of the last call. */
  connected: boolean;
  /** The extension's tab is at another origin just now. */
  suspended: boolean;
  expiresAt: number;
}

export interface PairingPreview {
  title: string;
  origin: string;
  user?: string;
  /** A page with a back end gives only the ids. */
  offers: Offer[];
}

export interface GatewayView {
  baseUrl: string;
  /** `--gateway-config` was given, so Settings cannot change the tenants. */
  fromCommandLine: boolean;
  hasAdminToken: boolean;
  tenants: { id: string; displayName: string; origins: string[] }[];
}

export const pageMethods = {
  bindings: takes({}).gives<BindingView[]>().refreshedBy('pages'),
  /** What a code of the embedded gateway would pair. It does not use the code up. */
  previewPairing: takes({ code }).gives<PairingPreview>(),
  pairPage: takes({
    /** Absent for the embedded gateway. Another cannot be previewed, since its codes work once. */
    gateway: z.string().trim().min(1).max(2000).optional(),
    code,
    agentId: id,
    /** Absent for all that the page offers. */
    scope: scopeSchema.optional(),
    readsContent: z.boolean().default(true),
    hours: z.number().positive().max(24).default(8),
  }).gives<{ id: string }>(),
  /** The scope, with what the page says of each entry. */
  bindingOffers: takes({ id }).gives<Offer[]>(),
  /** The new scope must lie within the old. */
  narrowBinding: takes({ id, scope: scopeSchema }).gives(),
  revokeBinding: takes({ id }).gives(),

  gateway: takes({}).gives<GatewayView>().refreshedBy('pages'),
  /** `tenants` is the text of Pling's tenants file, or null for none. The token goes to the keychain. */
  configureGateway: takes({
    tenants: z.string().max(1_000_000).nullable(),
    adminToken: z.string().trim().min(1).max(1000).optional(),
  }).gives(),
};
