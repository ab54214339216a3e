import { z } from 'zod';
import type { Pass } from '../../core/sessions/agents';
import type { Session } from '../../core/sessions/session';
import type { Sessions } from '../../core/sessions/sessions';
import { RpcError, unknownMethod } from './protocol-errors';
import type { Caller, Responder } from './responder';
import { initializeResult } from './server-info';

const id = z.union([z.string(), z.number()]);
const messageSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: id.nullish(),
  method: z.string(),
  params: z.looseObject({ protocolVersion: z.unknown().optional(), requestId: id.optional() }).prefault({}),
});

/** MCP as Pling's agents speak it: stateless JSON-RPC, one reply to a POST, with `initialize` optional. */
export class GuestMcp {
  private readonly held = new Map<string, AbortController>();

  constructor(
    private readonly sessions: Sessions,
    private readonly responder: Responder,
  ) {}

  async handle(pass: Pass, body: unknown, gone: AbortSignal): Promise<Response> {
    const parsed = messageSchema.safeParse(body);
    if (!parsed.success) {
      return reply(
        null,
        { error: { code: -32600, message: 'Send one JSON-RPC request.' } },
        Array.isArray(body) ? 400 : 200,
      );
    }
    const { id, method, params } = parsed.data;
    const session = this.sessionOf(pass);
    if (id === undefined || id === null) {
      if (method === 'notifications/cancelled') this.held.get(`${session.id} ${params.requestId}`)?.abort();
      return new Response(null, { status: 202 });
    }

    if (method === 'initialize') return reply(id, { result: initializeResult(params.protocolVersion) });
    if (method === 'ping') return reply(id, { result: {} });

    const [key, call] = [`${session.id} ${id}`, new AbortController()];
    this.held.set(key, call);
    try {
      if (!method.startsWith('tools/')) throw unknownMethod();
      const caller = { ...this.callerOf(pass), waiter: { cancelled: call.signal, gone } };
      return reply(id, { result: await this.responder.respond(method, params, caller) });
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      return reply(id, { error: { code: error.code, message: error.message } });
    } finally {
      this.held.delete(key);
    }
  }

  callerOf(pass: Pass): Omit<Caller, 'waiter'> {
    const session = this.sessionOf(pass);
    return { session, admitted: () => Promise.resolve(session) };
  }

  /** With no connections to tell apart, a guest has one session. */
  private sessionOf(pass: Pass): Session {
    return this.sessions.findOrStart(pass, 'guest', 'http');
  }
}

function reply(id: string | number | null, body: object, status = 200): Response {
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  return new Response(JSON.stringify({ jsonrpc: '2.0', id, ...body }), { status, headers });
}
