import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { type ErrorCode, ReinsError, toReinsError } from '../../shared/errors';
import { type Intent, validate } from '../../shared/intent';
import { parseUri } from '../../shared/intent-uri';
import { LIMITS, SECOND } from '../../shared/limits';
import { type Result, untraced } from '../../shared/trace';
import type { FailedAttempts } from './failed-attempts';
import type { Calls } from '../core/gate/calls';
import { fingerprint, type Request } from '../core/gate/request';
import type { Ticket } from '../core/gate/call';
import { bearerOf, goneSignal, type HttpContext, isForeignOrigin, readJson, refuse } from '../base/net/http';
import type { Agents } from '../core/sessions/agents';
import type { Session, Sessions } from '../core/sessions/sessions';
import { sha256 } from '../base/digest';
import type { IdempotencyKeys } from '../storage/idempotency-keys';
import { parentIn } from './traceparent';

const bodySchema = z.object({ uri: z.string() });
const waitSchema = z.coerce.number().min(0).optional();

/** Other failures belong to an accepted request, and are found by asking for it. Any other denial is a 403. */
const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  URI_INVALID: 400,
  UNAUTHORIZED: 401,
  APPROVAL_NOT_FOUND: 404,
  KEY_REUSED: 422,
  OVERLOADED: 429,
  RATE_LIMITED: 429,
  TOO_MANY_PENDING: 429,
  SHUTDOWN: 503,
};

interface Services {
  agents: Agents;
  sessions: Sessions;
  calls: Calls;
  failures: FailedAttempts;
  idempotency: IdempotencyKeys;
}

/** The way in for programs that speak no MCP. */
export class Rest {
  private readonly open = new Map<string, Session>();

  constructor(private readonly services: Services) {}

  invoke(c: HttpContext): Promise<Response> {
    return this.asAgent(c, async (session) => {
      let uri = '(no URI)';
      let intent: Intent;
      try {
        ({ uri } = validate(bodySchema, await readJson(c, LIMITS.messageBytes), 'the body'));
        intent = parseUri(uri);
      } catch (error) {
        const result = this.services.calls.refuse(session, uri, error);
        return respond(result.code === 'LIMIT_EXCEEDED' ? 413 : 400, result);
      }
      const { traceparent, 'idempotency-key': key } = c.env.incoming.headers;
      const request = { intent, session, parent: parentIn(traceparent) };
      return typeof key === 'string'
        ? this.acceptOnce(request, key)
        : accept(this.services.calls.submit(request, { collect: false }));
    });
  }

  /** Waits for up to `?wait_s`, or the hold. */
  status(c: HttpContext): Promise<Response> {
    return this.asAgent(c, async (session) => {
      const request_id = c.req.param('id') ?? '';
      const waitS = validate(waitSchema, c.req.query('wait_s'), 'wait_s');
      const result = await this.services.calls.status(
        session,
        request_id,
        { gone: goneSignal(c) },
        waitS === undefined ? undefined : waitS * SECOND,
      );
      return respond(result.code === 'APPROVAL_NOT_FOUND' ? 404 : 200, { request_id, ...result });
    });
  }

  private async acceptOnce(request: Request, written: string): Promise<Response> {
    const { calls, idempotency } = this.services;
    const [key, intent] = [
      sha256(`${request.session.agent.id} ${written}`),
      sha256(fingerprint(request.intent)),
    ];
    const used = idempotency.find(key);
    if (used && used.intent !== intent)
      throw new ReinsError('KEY_REUSED', 'That Idempotency-Key was used for another URI.');
    if (used) {
      const ticket = calls.ticketOf(request.session, used.request);
      const earlier = ticket ? ticket.result : await calls.status(request.session, used.request, {});
      // A request that was turned away for load, or lost in a crash before it was recorded, never happened.
      const happened = !earlier?.code || ![404, 429].includes(HTTP_STATUS[earlier.code] ?? 0);
      if (happened) return ticket ? accept(ticket) : answer(used.request, earlier);
      if (idempotency.find(key)?.request !== used.request) return this.acceptOnce(request, written);
    }

    const ticket = calls.start(request);
    try {
      idempotency.keep(key, { intent, request: ticket.id });
    } catch (error) {
      ticket.abort(error);
    }
    return accept(ticket);
  }

  private async asAgent(c: HttpContext, handle: (session: Session) => Promise<Response>): Promise<Response> {
    const { agents, sessions, failures } = this.services;
    if (isForeignOrigin(c)) return refuse(403, 'ORIGIN_NOT_ALLOWED', 'Web pages may not call this route.');
    try {
      // With no connections to tell apart, an agent has one session here.
      const pass = agents.authenticate(bearerOf(c));
      const known = this.open.get(pass.agent.id);
      const session = known && !known.ended.aborted ? known : sessions.start(pass, 'rest');
      this.open.set(pass.agent.id, session);
      return await handle(session);
    } catch (cause) {
      const error = toReinsError(cause);
      if (error.code === 'UNAUTHORIZED') failures.note('/ponytail');
      return respond(
        HTTP_STATUS[error.code] ?? (error.code === 'INVALID_PARAMS' ? 400 : 503),
        untraced(error),
      );
    }
  }
}

/** G5: 202 means recorded. What ends at once is recorded by ending; only what does not needs a record of its own. */
async function accept(ticket: Ticket): Promise<Response> {
  ticket.announce();
  await ticket.judged();
  if (!ticket.result) await setImmediate();
  if (!ticket.result) ticket.trace.received();
  if (ticket.result && !ticket.trace.recorded) return respond(503, ticket.result);
  return answer(ticket.id, ticket.result, ticket.trace.trace.trace_id);
}

function answer(request_id: string, result: Result | undefined, trace_id = result?.trace_id): Response {
  const status = (result?.code && HTTP_STATUS[result.code]) ?? (result?.status === 'denied' ? 403 : 202);
  return respond(
    status,
    status === 202 ? { status: 'accepted', request_id, trace_id } : { request_id, ...result },
  );
}

function respond(status: number, body: Record<string, unknown>): Response {
  const headers: Record<string, string> = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  if (status === 429)
    headers['retry-after'] = String(Math.ceil(Number(body.retry_after_ms ?? SECOND) / SECOND));
  return new Response(JSON.stringify(body), { status, headers });
}
