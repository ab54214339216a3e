import { Hono } from 'hono';
import { BRIDGE, LOCAL_SESSIONS_PATH, SURFACE } from '../../../../shared/surface/protocol';
import { VERSION } from '../../../../shared/version';
import type { HttpContext, Routes } from '../../../base/net/http';
import type { FailedAttempts } from '../../../core/trail/failed-attempts';
import { addAgentSessionRoutes, type AgentSessionServices } from './agent-session-routes';
import { GatewayError } from './gateway-error';
import { urlsOf } from './gateway-requests';
import { addPageSessionRoutes } from './page-session-routes';

interface Services extends AgentSessionServices {
  failures: FailedAttempts;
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
