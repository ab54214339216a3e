import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type ErrorCode, ReinsError } from '../../shared/errors';
import { type Intent, validate } from '../../shared/intent';
import { parseUri } from '../../shared/intent-uri';
import { LIMITS, SECOND } from '../../shared/limits';
import { type Result, untraced } from '../../shared/trace';
import { sha256 } from '../base/digest';
import type { Log } from '../base/log';
import { bearerOf, goneSignal, type HttpContext, isForeignOrigin, readJson, refuse } from '../base/net/http';
import type { Call } from '../core/gate/call';
import type { Calls } from '../core/gate/calls';
import type { Gate } from '../core/gate/gate';
import type { AgentRequest } from '../core/gate/request';
import type { Retries } from '../core/gate/retries';
import { REINS } from '../core/gate/runner';
import type { Agents } from '../core/sessions/agents';
import type { Session } from '../core/sessions/session';
import type { Sessions } from '../core/sessions/sessions';
import type { FailedAttempts } from '../core/trail/failed-attempts';
import { parentIn } from './traceparent';

const bodySchema = z.object({ uri: z.string(), description: z.string().optional() });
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
  gate: Gate;
  retries: Retries;
  log: Log;
}

/** The way in for programs that speak no MCP. */
export class Rest {
  /** Spares each request a look in the store, for as long as its token's session stays open. */
  private readonly sessionIds = new LRUCache<string, string>({ max: 1000 });

  constructor(private readonly services: Services) {}

  invoke(c: HttpContext): Promise<Response> {
    return this.asAgent(c, async (session) => {
      let uri = '(no URI)';
      let intent: Intent;
      let description: string | undefined;
      try {
        ({ uri, description } = validate(bodySchema, await readJson(c, LIMITS.messageBytes), 'the body'));
        intent = parseUri(uri);
      } catch (error) {
        const result = await this.services.gate.refuse({ session, runner: REINS }, uri, error);
        return respond(result.code === 'LIMIT_EXCEEDED' ? 413 : 400, result);
      }
      const { traceparent, 'idempotency-key': key } = c.env.incoming.headers;
      const request = { intent, description, session, runner: REINS, parent: parentIn(traceparent) };
      return typeof key === 'string'
        ? this.acceptOnce(request, key)
        : accept(this.services.gate.submit(request, { untilEnded: true }));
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

  private async acceptOnce(request: AgentRequest, key: string): Promise<Response> {
    const { gate, calls, retries } = this.services;
    const id = retries.namedBy(request, key);
    if (id !== undefined) {
      const call = calls.find(request.session, id);
      const earlier = call ? call.result : await calls.status(request.session, id, {});
      // A request that was turned away for load, or lost in a crash before it was recorded, never happened.
      const happened = !earlier?.code || ![404, 429].includes(HTTP_STATUS[earlier.code] ?? 0);
      if (happened) return call ? accept(call) : answer(id, earlier);
      if (retries.namedBy(request, key) !== id) return this.acceptOnce(request, key);
    }
    return accept(gate.submit(request, { key }));
  }

  /** With no connections to tell apart, each token has one session here. */
  private sessionOf(token: string): Session {
    const { agents, sessions } = this.services;
    const [pass, key] = [agents.authenticate(token), `token ${sha256(token)}`];
    const id = this.sessionIds.get(key) ?? '';
    const open = sessions.isOpen(id) ? sessions.resume(id, pass, 'rest') : undefined;
    const session = open ?? sessions.findOrStart(pass, key, 'rest');
    this.sessionIds.set(key, session.id);
    return session;
  }

  private async asAgent(c: HttpContext, handle: (session: Session) => Promise<Response>): Promise<Response> {
    const { failures, log } = this.services;
    if (isForeignOrigin(c)) return refuse(403, 'ORIGIN_NOT_ALLOWED', 'Web pages may not call this route.');
    try {
      return await handle(this.sessionOf(bearerOf(c)));
    } catch (cause) {
      const error = log.explain(cause, 'a REST request');
      if (error.code === 'UNAUTHORIZED') failures.note('/ponytail');
      return respond(
        HTTP_STATUS[error.code] ?? (error.code === 'INVALID_PARAMS' ? 400 : 503),
        untraced(error),
      );
    }
  }
}

/** G5: 202 means recorded. */
async function accept(call: Call): Promise<Response> {
  if (await call.accept()) return answer(call.id, call.result, call.trace.trace.trace_id);
  call.abort(
    new ReinsError('STORE_UNAVAILABLE', 'Reins could not record the request, so it was not accepted.'),
  );
  return respond(503, await call.ended);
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
