import type { Notice } from '../../../../shared/console/app';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../../../shared/clock';
import { MINUTE } from '../../../../shared/limits';
import type { HttpContext, Routes } from '../../../base/net/http';
import { RateLimit } from '../../../base/rate-limit';
import { type Binding, type Bindings, pageSessionIdOf } from './bindings';
import { GatewayError, tooMany } from './gateway-error';
import { assertAdmin, BODIES, bodyOf, scopeOf, urlsOf } from './gateway-requests';
import type { PageSessions } from './page-sessions';
import type { PageSockets } from './page-sockets';
import type { Pairings } from './pairings';
import type { Tenants } from './tenants';

export interface AgentSessionServices {
  tenants: Tenants;
  pageSessions: PageSessions;
  sockets: PageSockets;
  pairings: Pairings;
  bindings: Bindings;
  clock: Clock;
  notify(notice: Notice): void;
}

/** How a code is issued and claimed, and how the pairing that follows is listed and revoked. */
export function addAgentSessionRoutes(routes: Routes, services: AgentSessionServices): void {
  const { tenants, pageSessions, sockets, pairings, bindings, clock } = services;
  const pageOf = (c: HttpContext, token: string) => pageSessions.authenticate(token, c.req.header('origin'));

  // Revoking can be repeated, so ended ones are remembered for a while.
  const ended = new LRUCache<string, { binding: Binding; at: number }>({ max: 1000 });
  bindings.events.on('closed', (binding) => ended.set(binding.id, { binding, at: clock.now() }));
  const agentOf = ({ id, agentName, userId, scope, expiresAt, via }: Binding) => ({
    ...{ id, ...via, agentId: agentName, userId, scope, expiresAt },
    revokedAt: ended.get(id)?.at ?? null,
  });
  const revoke = (id: string, mayRevoke: (binding: Binding) => boolean) => {
    const binding = bindings.all().find((live) => live.id === id) ?? ended.get(id)?.binding;
    if (!binding || !mayRevoke(binding))
      throw new GatewayError('AGENT_SESSION_NOT_FOUND', 'There is no such agent session.');
    bindings.end(binding, 'revoked');
    return agentOf(binding);
  };
  /** The admin sees the pages that its back end vouched for, and not the user's others. */
  const vouched = ({ userId }: { userId?: string }) => userId !== undefined;

  const codeRate = new RateLimit(60, 10 * MINUTE, clock);
  routes.post('/v1/pairings', async (c) => {
    const { pageToken, ttlMs } = await bodyOf(c, BODIES.pairing);
    const page = pageOf(c, pageToken);
    if (!codeRate.take(page.id)) throw tooMany('codes');
    const { tenantId, title: tenantName, scope } = page;
    return c.json(
      { ...pairings.issueCode(page, ttlMs), tenantId, tenantName, mcpUrl: urlsOf(c).mcpUrl, scope },
      201,
    );
  });

  // Only wrong codes count, and a page's guesses do not use up a local program's.
  const guesses = new RateLimit(30, 10 * MINUTE, clock);
  routes.post('/v1/agent-sessions', async (c) => {
    const guesser = c.req.header('origin') ?? 'local';
    const { code, agentId, scope, ttlMs } = await bodyOf(c, BODIES.claim);
    if (guesses.waitMs(guesser) > 0) throw tooMany('wrong codes');
    try {
      const terms = { scope: scope === undefined ? undefined : scopeOf(scope), ttlMs, readsContent: true };
      const { binding, token } = pairings.claim(code, agentId, terms);
      services.notify({
        title: 'An agent claimed a page',
        body: `${agentId} is paired with ${binding.origin}. See Sessions.`,
        to: { screen: 'sessions' },
      });
      const { id, userId, revokedAt, ...agent } = agentOf(binding);
      return c.json({ agentSessionId: id, token, ...agent, mcpUrl: urlsOf(c).mcpUrl }, 201);
    } catch (error) {
      if (error instanceof GatewayError && error.wireCode === 'PAIRING_INVALID') guesses.count(guesser);
      throw error;
    }
  });

  routes.post('/v1/agent-sessions/revoke', async (c) => {
    const { pageToken, agentSessionId } = await bodyOf(c, BODIES.revocation);
    const page = pageOf(c, pageToken);
    return c.json(revoke(agentSessionId, (binding) => pageSessionIdOf(binding) === page.id));
  });

  routes.delete('/admin/agent-sessions/:id', (c) => {
    assertAdmin(c, tenants);
    return c.json(revoke(c.req.param('id'), vouched));
  });

  routes.get('/admin/sessions', (c) => {
    assertAdmin(c, tenants);
    return c.json({
      tenants: tenants.all.map(({ id, displayName, origins }) => ({ id, displayName, origins })),
      pageSessions: pageSessions
        .all()
        .filter(vouched)
        .map(({ id, tenantId, userId, scope, expiresAt }) => ({
          ...{ id, tenantId, userId, scope, expiresAt },
          connected: sockets.of(id) !== undefined,
          activeAgentSessionId: bindings.onPage(id)?.id ?? null,
        })),
      agentSessions: [...bindings.all(), ...[...ended.values()].map(({ binding }) => binding)]
        .filter(vouched)
        .map(agentOf),
    });
  });
}
