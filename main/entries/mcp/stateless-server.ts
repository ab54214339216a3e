// Revision 2026-07-28 has no handshake and no sessions. Its SDK is loaded only when a client speaks it.
import { CLIENT_INFO_META_KEY, Server } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info';
import type { Exchange } from './waiter';

export { createMcpHandler } from '@modelcontextprotocol/server';

const named = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export type Respond = (
  method: string,
  params: unknown,
  exchange: Exchange & { client?: string },
) => Promise<Record<string, unknown>>;

export function statelessServer(respond: Respond): Server {
  const server = new Server(SERVER_INFO, SERVER_OPTIONS);
  server.fallbackRequestHandler = ({ method, params }, { mcpReq, http }) =>
    respond(method, params, {
      client: named.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY].name,
      meta: mcpReq._meta,
      cancelled: mcpReq.signal,
      traceparent: http?.req?.headers.get('traceparent'),
      notify: mcpReq.notify,
    });
  return server;
}
