import { z } from 'zod';
import type { Pass } from '../../core/sessions/agents';
import type { Session } from '../../core/sessions/session';
import type { Sessions } from '../../core/sessions/sessions';
import { initializeResult } from './server-info';
import type { Toolbox } from './toolbox';

const id = z.union([z.string(), z.number()]);
const messageSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: id.nullish(),
  method: z.string(),
  params: z
    .object({
      name: z.string().default(''),
      arguments: z.record(z.string(), z.unknown()).default({}),
      protocolVersion: z.unknown().optional(),
      requestId: id.optional(),
    })
    .prefault({}),
});

/** MCP as Pling's agents speak it: stateless JSON-RPC, one reply to a POST, with `initialize` optional. */
export class GuestMcp {
  private readonly held = new Map<string, AbortController>();

  constructor(
    private readonly sessions: Sessions,
    private readonly toolbox: Toolbox,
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
    if (method === 'tools/list') return reply(id, { result: { tools: this.toolbox.list(session) } });
    if (method !== 'tools/call')
      return reply(id, { error: { code: -32601, message: 'There is no such method.' } });

    const [key, call] = [`${session.id} ${id}`, new AbortController()];
    this.held.set(key, call);
    try {
      return reply(id, {
        result: await this.toolbox.call(session, params.name, params.arguments, {
          cancelled: call.signal,
          gone,
        }),
      });
    } finally {
      this.held.delete(key);
    }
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
