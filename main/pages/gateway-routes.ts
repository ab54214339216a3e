import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../shared/clock';
import { MINUTE } from '../../shared/limits';
import {
  BRIDGE,
  LOCAL_SESSIONS_PATH,
  type PageSession as WirePageSession,
  SURFACE,
} from '../../shared/surface/protocol';
import { VERSION } from '../../shared/version';
import type { FailedAttempts } from '../audit/failed-attempts';
import { bearerOf, type HttpContext, type Routes } from '../net/http';
import { RateLimit } from '../net/rate-limit';
import { type Binding, type Bindings, pageSessionIdOf } from './bindings';
import { GatewayError } from './gateway-error';
import { BODIES, bodyOf, scopeOf } from './gateway-requests';
import type { PageSession, PageSessions } from './page-sessions';
import type { PageSockets } from './page-sockets';
import type { Pairings } from './pairings';
import type { Tenants } from './tenants';

interface Services {
  tenants: Tenants;
  pageSessions: PageSessions;
  sockets: PageSockets;
  pairings: Pairings;
  bindings: Bindings;
  failures: FailedAttempts;
  clock: Clock;
  notify(notice: { title: string; body: string }): void;
}

const SERVICE = 'pling-surface-gateway';
/** A page with no back end may come from anywhere. These routes check its token against its own origin. */
const OPEN_TO_ANY_SITE = new Set([LOCAL_SESSIONS_PATH, '/v1/pairings', '/v1/agent-sessions/revoke']);

const HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  vary: 'Origin',
};
const CORS_HEADERS = {
  'access-control-allow-headers': 'authorization, content-type, mcp-protocol-version',
  'access-control-allow-methods': 'GET, POST, DELETE, OPTIONS',
};

/** The embedded gateway's HTTP routes, as Pling's pages and back ends expect them. */
export function gatewayRoutes(services: Services): Routes {
  const { tenants, failures, clock } = services;
  const routes: Routes = new Hono();

  routes.on('ALL', ['/health', '/v1/*', '/admin/*'], async (c: HttpContext, next) => {
    const origin = c.req.header('origin');
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    if (origin !== undefined) {
      const open = OPEN_TO_ANY_SITE.has(c.req.path) && /^https?:\/\/[^/]{1,300}$/.test(origin);
      if (!open && !tenants.lists(origin))
        throw new GatewayError('ORIGIN_NOT_ALLOWED', 'No tenant lists this origin.');
      for (const [name, value] of Object.entries({ ...CORS_HEADERS, 'access-control-allow-origin': origin }))
        c.header(name, value);
    }
    return c.req.method === 'OPTIONS' ? c.body(null, 204) : next();
  });
  routes.onError((error, c) => {
    if (!(error instanceof GatewayError))
      return c.json({ error: { code: 'INTERNAL_ERROR', message: error.message } }, 500);
    const { wireCode: code, httpStatus, message } = error;
    if (httpStatus === 401 || httpStatus === 403 || code === 'PAIRING_INVALID')
      failures.note(`the gateway (${code})`);
    return c.json({ error: { code, message } }, httpStatus);
  });

  routes.get('/health', (c) =>
    c.json({ ok: true, service: SERVICE, version: VERSION, now: new Date(clock.now()).toISOString() }),
  );
  routes.get('/v1/discovery/:tenantId', (c) => {
    const { id, displayName } = tenants.get(c.req.param('tenantId'));
    const { surfaceUrl: surface, mcpUrl: mcp, pairingUrl: pairing } = urlsOf(c);
    const about = {
      protocol: SURFACE,
      bridge: BRIDGE,
      service: `${SERVICE}/${VERSION}`,
      note: 'Served by Reins.',
    };
    return c.json({ ...about, tenant: { id, displayName }, endpoints: { surface, mcp, pairing } });
  });
  addPageSessionRoutes(routes, services);
  addAgentSessionRoutes(routes, services);
  return routes;
}

function addPageSessionRoutes(routes: Routes, { tenants, pageSessions, clock }: Services): void {
  const created = (c: HttpContext, { session, token }: { session: PageSession; token: string }) => {
    const { id: pageSessionId, expiresAt, tenantId, scope } = session;
    return c.json(
      { pageSessionId, token, expiresAt, tenantId, scope, ...urlsOf(c) } satisfies WirePageSession,
      201,
    );
  };

  routes.post('/v1/page-sessions', async (c) => {
    assertAdmin(c, tenants);
    const { tenantId, userId, scope, ttlMs } = await bodyOf(c, BODIES.pageSession);
    return created(c, pageSessions.create(tenants.get(tenantId), userId, scopeOf(scope), ttlMs));
  });

  const localRate = new RateLimit(60, 10 * MINUTE, clock);
  routes.post(LOCAL_SESSIONS_PATH, async (c) => {
    const origin = originOf(c);
    if (!localRate.take(origin)) throw tooMany('sessions');
    const { title, offers } = await bodyOf(c, BODIES.localSession);
    return created(c, pageSessions.createLocal(origin, title || new URL(origin).host, offers));
  });

  const demoRates = new WeakMap<object, RateLimit>();
  routes.post('/v1/demo/page-sessions', async (c) => {
    const origin = originOf(c);
    await bodyOf(c, BODIES.demoSession);
    const tenant = tenants.get(tenants.demoTenantId);
    const demo = tenant.publicDemo;
    if (!demo) throw new GatewayError('PUBLIC_DEMO_DISABLED', 'This tenant has no public demo.');
    if (!demo.origins.includes(origin))
      throw new GatewayError('ORIGIN_NOT_ALLOWED', 'The public demo does not list this origin.');
    const rate = demoRates.get(demo) ?? new RateLimit(demo.maxSessionsPerWindow, demo.windowMs, clock);
    demoRates.set(demo, rate);
    if (!rate.take(origin)) throw tooMany('sessions');
    const prefix = `${demo.userIdPrefix}:`;
    if (
      pageSessions.all().filter(({ userId }) => userId?.startsWith(prefix)).length >= demo.maxActiveSessions
    ) {
      throw new GatewayError(
        'DEMO_CAPACITY',
        `The public demo holds at most ${demo.maxActiveSessions} sessions.`,
      );
    }
    return created(c, pageSessions.create(tenant, prefix + randomUUID(), demo.scope, demo.pageSessionTtlMs));
  });

  routes.delete('/admin/page-sessions/:id', (c) => {
    assertAdmin(c, tenants);
    const session = pageSessions.find(c.req.param('id'));
    if (session?.userId === undefined)
      throw new GatewayError('PAGE_SESSION_NOT_FOUND', 'There is no such page session.');
    pageSessions.end(session, 'revoked');
    return c.json({ pageSessionId: session.id, revoked: true });
  });
}

function addAgentSessionRoutes(routes: Routes, services: Services): void {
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

function urlsOf(c: HttpContext) {
  const { host, origin } = new URL(c.req.url);
  return {
    surfaceUrl: `ws://${host}/surface`,
    pairingUrl: `${origin}/v1/pairings`,
    agentSessionsUrl: `${origin}/v1/agent-sessions`,
    mcpUrl: `${origin}/mcp`,
  };
}

function originOf(c: HttpContext): string {
  const origin = c.req.header('origin');
  if (!origin) throw new GatewayError('ORIGIN_REQUIRED', 'The request has no Origin header.');
  return origin;
}

function assertAdmin(c: HttpContext, tenants: Tenants): void {
  if (!c.req.header('authorization'))
    throw new GatewayError('UNAUTHORIZED', 'Send the admin token as a bearer token.');
  if (!tenants.isAdmin(bearerOf(c)))
    throw new GatewayError('ADMIN_UNAUTHORIZED', 'The admin token is wrong, or none is set.');
}

function tooMany(what: string): GatewayError {
  return new GatewayError('RATE_LIMITED', `Too many ${what} in a short time. Wait a few minutes.`);
}
