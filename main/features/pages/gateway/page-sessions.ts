import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Clock } from '../../../../shared/clock';
import { DAY, MINUTE } from '../../../../shared/limits';
import type { Offer } from '../../../../shared/surface/protocol';
import { randomToken, sha256 } from '../../../base/digest';
import { ExpiryTimer } from '../../../base/expiry-timer';
import type { Trail } from '../../../core/trail/trail';
import type { Collection } from '../../../storage/state';
import { GatewayError } from './gateway-error';
import { LOCAL_TENANT, type Tenant, type Tenants } from './tenants';

/** One open page, as the embedded gateway knows it. */
export interface PageSession {
  id: string;
  tokenHash: string;
  tenantId: string;
  title: string;
  /** Absent for a page with no back end to vouch for its user. */
  userId?: string;
  scope: string[];
  offers?: Offer[];
  /** The first origin to use the token is the only one that can. */
  origin?: string;
  expiresAt: number;
}

/** Any site can ask for a session with no back end, so until it is paired it is cheap, short and in memory only. */
const UNPAIRED = { perOrigin: 8, inAll: 200, lifetimeMs: 15 * MINUTE };
const MOST_STORED = 10_000;

export class PageSessions {
  readonly events = new EventEmitter<{ ended: [session: PageSession, why: 'revoked' | 'expired'] }>();
  private readonly unpaired = new Map<string, PageSession>();
  private readonly expiry: ExpiryTimer<PageSession>;

  constructor(
    private readonly stored: Collection<PageSession>,
    private readonly tenants: Tenants,
    private readonly trail: Trail,
    private readonly clock: Clock,
  ) {
    const held = () => [...stored.all(), ...this.unpaired.values()];
    this.expiry = new ExpiryTimer(clock, held, (session) => this.end(session, 'expired'));
  }

  all(): PageSession[] {
    this.expiry.sweep();
    return [...this.stored.all(), ...this.unpaired.values()];
  }

  find(id: string): PageSession | undefined {
    return this.all().find((session) => session.id === id);
  }

  create(
    tenant: Tenant,
    userId: string,
    scope: string[],
    ttlMs = DAY,
  ): { session: PageSession; token: string } {
    if (this.all().length >= MOST_STORED)
      throw new GatewayError('RATE_LIMITED', `There are ${MOST_STORED} page sessions already.`);
    const made = this.make(
      { tenantId: tenant.id, title: tenant.displayName, userId, scope },
      Math.min(ttlMs, tenant.maxPageSessionTtlMs),
    );
    this.trail.change(
      {
        type: 'page.session_created',
        summary: `${userId} opened a page of ${tenant.id}.`,
        after: { id: made.session.id, scope },
      },
      () => this.stored.put(made.session),
    );
    this.expiry.sweep();
    return made;
  }

  createLocal(
    origin: string,
    title: string,
    offers: Offer[],
    tenantId = LOCAL_TENANT,
  ): { session: PageSession; token: string } {
    const waiting = [...this.unpaired.values()];
    const same = waiting.filter((session) => session.origin === origin);
    const crowded =
      same.length >= UNPAIRED.perOrigin ? same[0] : waiting.length >= UNPAIRED.inAll ? waiting[0] : undefined;
    if (crowded) this.end(crowded, 'expired');

    const scope = [...new Set(offers.map(({ id }) => id))];
    const { session, token } = this.make({ tenantId, title, scope, offers, origin }, DAY);
    this.unpaired.set(session.id, { ...session, expiresAt: this.clock.now() + UNPAIRED.lifetimeMs });
    this.expiry.sweep();
    return { session, token };
  }

  /** Being paired makes a local session last, across restarts too. */
  keep(session: PageSession): PageSession {
    if (session.userId !== undefined) return session;
    const kept = this.stored.put({ ...session, expiresAt: this.clock.now() + DAY });
    this.unpaired.delete(session.id);
    return kept;
  }

  withToken(token: string): PageSession | undefined {
    const hash = sha256(token);
    return this.all().find(({ tokenHash }) => tokenHash === hash);
  }

  authenticate(token: string, origin: string | undefined): PageSession {
    if (!origin) throw new GatewayError('ORIGIN_REQUIRED', 'The request has no Origin header.');
    const session = this.withToken(token);
    if (!session)
      throw new GatewayError('PAGE_SESSION_INVALID', 'The page token is unknown, expired or revoked.');
    if (!this.permits(session, origin))
      throw new GatewayError('ORIGIN_NOT_ALLOWED', 'This page token belongs to another origin.');
    return session.origin === undefined ? this.stored.put({ ...session, origin }) : session;
  }

  /** Ends the sessions whose tenant or origin is no longer configured. */
  prune(): void {
    for (const session of this.all()) {
      const orphaned = session.origin
        ? !this.permits(session, session.origin)
        : !this.tenants.find(session.tenantId);
      if (orphaned) this.end(session, 'revoked');
    }
  }

  end(session: PageSession, why: 'revoked' | 'expired'): void {
    if (!this.unpaired.delete(session.id)) {
      this.trail.end(this.stored, session.id, why, {
        type: `page.session_${why}`,
        summary: `A session of ${session.title} was ${why}.`,
        before: { id: session.id },
      });
    }
    this.events.emit('ended', session, why);
  }

  close(): void {
    this.expiry.close();
  }

  private permits({ userId, tenantId, origin: bound }: PageSession, origin: string): boolean {
    const listed = userId === undefined || this.tenants.find(tenantId)?.origins.includes(origin) === true;
    return listed && (bound ?? origin) === origin;
  }

  private make(fields: Omit<PageSession, 'id' | 'tokenHash' | 'expiresAt'>, ttlMs: number) {
    const token = randomToken('plg_page_');
    return {
      token,
      session: {
        ...fields,
        id: `ps_${randomUUID()}`,
        tokenHash: sha256(token),
        expiresAt: this.clock.now() + ttlMs,
      },
    };
  }
}
