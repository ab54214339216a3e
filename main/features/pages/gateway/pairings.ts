import { randomUUID } from 'node:crypto';
import type { Clock } from '../../../../shared/clock';
import type { PairingPreview } from '../../../../shared/console/pages';
import { DAY, HOUR } from '../../../../shared/limits';
import type { Person } from '../../../../shared/trace';
import type { Agent, Agents } from '../../../core/sessions/agents';
import { assertWithin, type Binding, type Bindings } from './bindings';
import { GatewayError } from './gateway-error';
import type { PageSession, PageSessions } from './page-sessions';
import type { PageSockets } from './page-sockets';
import type { PairingCodes } from './pairing-codes';
import type { Tenants } from './tenants';

export interface PairingTerms {
  /** Absent for all that the page offers. */
  scope?: string[];
  ttlMs?: number;
  readsContent: boolean;
}

const DEFAULT_TTL_MS = 8 * HOUR;

interface Services {
  tenants: Tenants;
  pageSessions: PageSessions;
  sockets: PageSockets;
  codes: PairingCodes;
  bindings: Bindings;
  agents: Agents;
  clock: Clock;
}

/** Turns a code of the embedded gateway into a binding. A refusal leaves the code usable. */
export class Pairings {
  constructor(private readonly services: Services) {}

  issueCode(page: PageSession, ttlMs?: number): { code: string; expiresAt: number } {
    this.assertConnected(page);
    return this.services.codes.issue(page.id, ttlMs);
  }

  preview(code: string): PairingPreview {
    const { title, origin = '', userId, offers, scope } = this.pageOf(code, 'person');
    return { title, origin, user: userId, offers: offers ?? scope.map((id) => ({ id })) };
  }

  /** A person enters a page's code. */
  pair(code: string, agent: Agent, terms: PairingTerms, by: Person): Binding {
    const binding = this.pairPage(this.pageOf(code, 'person'), agent, terms, by);
    this.services.codes.useUp(code);
    return binding;
  }

  /** A person pairs a page to one of their own agents. */
  pairPage(page: PageSession, agent: Agent, terms: PairingTerms, by: Person): Binding {
    const { pageSessions, bindings } = this.services;
    const scope = narrowed(page, terms.scope);
    const draft = this.draft(pageSessions.keep(page), scope, terms);
    return bindings.add({ ...draft, agentId: agent.id, agentName: agent.name }, by);
  }

  /** A program trades the code for a token, and becomes a guest. */
  claim(code: string, name: string, terms: PairingTerms): { binding: Binding; token: string } {
    const page = this.pageOf(code, 'program');
    const draft = this.draft(page, narrowed(page, terms.scope), terms);
    const { agent, token } = this.services.agents.admitGuest(name, draft.expiresAt);
    this.services.codes.useUp(code);
    return { binding: this.services.bindings.add({ ...draft, agentId: agent.id, agentName: name }), token };
  }

  private pageOf(code: string, claimer: 'person' | 'program'): PageSession {
    const { codes, pageSessions, bindings } = this.services;
    const page = pageSessions.find(codes.pageSessionOf(code) ?? '');
    // Otherwise any site could claim its own code, and raise prompts.
    if (!page || (claimer === 'program' && page.userId === undefined)) {
      throw new GatewayError(
        'PAIRING_INVALID',
        'The code is unknown, expired or used. Get a new one from the page.',
      );
    }
    this.assertConnected(page);
    if (bindings.onPage(page.id))
      throw new GatewayError('AGENT_SESSION_ACTIVE', 'The page already has an agent. Revoke that one first.');
    return page;
  }

  private assertConnected({ id }: PageSession): void {
    if (!this.services.sockets.of(id))
      throw new GatewayError('PAGE_NOT_CONNECTED', 'The page is not connected. Open it, then try again.');
  }

  private draft(page: PageSession, scope: string[], { ttlMs = DEFAULT_TTL_MS, readsContent }: PairingTerms) {
    const { tenants, clock } = this.services;
    const { id: pageSessionId, tenantId, title, origin = '', userId } = page;
    const lifetime = Math.min(ttlMs, tenants.find(tenantId)?.maxAgentSessionTtlMs ?? DAY);
    const expiresAt = Math.min(clock.now() + lifetime, page.expiresAt);
    return {
      id: `as_${randomUUID()}`,
      title,
      origin,
      userId,
      scope,
      readsContent,
      expiresAt,
      via: { pageSessionId, tenantId },
    };
  }
}

/** Pling's pages know no wildcard, so `*` is spelled out wherever the page's scope has names to spell it with. */
function narrowed(page: PageSession, wanted = page.scope): string[] {
  assertWithin(page.scope, wanted);
  const named = [...new Set(wanted.flatMap((entry) => (entry === '*' ? page.scope : entry)))];
  return named.length > 1 ? named.filter((entry) => entry !== '*') : named;
}
