import { randomUUID } from 'node:crypto';
import type { Clock } from '../../../../shared/clock';
import { MINUTE } from '../../../../shared/limits';
import {
  LOCAL_SESSIONS_PATH,
  type PageSession as WirePageSession,
} from '../../../../shared/surface/protocol';
import type { HttpContext, Routes } from '../../../base/net/http';
import { RateLimit } from '../../../base/rate-limit';
import { GatewayError, tooMany } from './gateway-error';
import { assertAdmin, BODIES, bodyOf, originOf, scopeOf, urlsOf } from './gateway-requests';
import type { PageSession, PageSessions } from './page-sessions';
import type { Tenants } from './tenants';

interface Services {
  tenants: Tenants;
  pageSessions: PageSessions;
  clock: Clock;
}

/** How a page gets its session: from its back end, by itself, or as a public demo. */
export function addPageSessionRoutes(routes: Routes, { tenants, pageSessions, clock }: Services): void {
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
