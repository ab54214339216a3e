import type { IncomingMessage } from 'node:http';
import type { Transport, TransportSendOptions } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CancelledNotificationSchema,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { HttpReply } from './http-reply';

const LARGEST_BATCH = 100;
const batchSchema = z.array(JSONRPCMessageSchema).max(LARGEST_BATCH);

/**
 * Streamable HTTP for one connection. The SDK's own transport must choose between JSON and an event stream before it
 * knows whether a call will be held, and it cannot take up a connection that began before a restart.
 */
export class HttpTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  private readonly replies = new Map<RequestId, HttpReply>();
  /** The stream that the client keeps open for what belongs to no request. */
  private events?: HttpReply;

  constructor(
    readonly sessionId: string,
    /** The client has ended the connection. */
    private readonly onDelete: () => void,
  ) {}

  handle(
    { method, headers }: IncomingMessage,
    body: unknown,
    gone: AbortSignal,
  ): Response | Promise<Response> {
    const { accept = '', 'content-type': type = '', 'mcp-protocol-version': version } = headers;
    // A client's first request names the version that it would like, and is answered with one that both know.
    const isFirst = headers['mcp-session-id'] === undefined;
    if (!isFirst && version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)))
      return refusal(400, `Use one of these versions: ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`);
    if (method === 'DELETE') return this.delete();
    if (method !== 'GET' && method !== 'POST') return refusal(405, 'Use GET, POST or DELETE.');
    if (!accept.includes('text/event-stream'))
      return refusal(406, 'The client must accept text/event-stream.');
    if (method === 'GET') return this.listen(gone);
    if (!accept.includes('application/json')) return refusal(406, 'The client must accept application/json.');
    if (!/^application\/json\s*(;|$)/i.test(type)) return refusal(415, 'The body must be application/json.');

    const isBatch = Array.isArray(body);
    const { data: messages } = batchSchema.safeParse(isBatch ? body : [body]);
    if (!messages) return refusal(400, `Send a JSON-RPC message, or up to ${LARGEST_BATCH}.`, -32700);
    if (!isFirst && messages.some((message) => 'method' in message && message.method === 'initialize'))
      return refusal(400, 'This session has been initialized already.', -32600);

    const reply = this.replyTo(messages, gone);
    if (isBatch) reply?.startStream();
    const authInfo = { token: '', clientId: '', scopes: [], extra: { gone } };
    for (const message of messages) {
      this.onmessage?.(message, { authInfo, requestInfo: { headers } });
      this.settle(cancelledBy(message));
    }
    return reply?.response ?? new Response(null, { status: 202 });
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage, { relatedRequestId }: TransportSendOptions = {}): Promise<void> {
    if (!('method' in message)) this.settle(message.id, message);
    else (relatedRequestId === undefined ? this.events : this.replies.get(relatedRequestId))?.tell(message);
    return Promise.resolve();
  }

  close(): Promise<void> {
    for (const reply of [...this.replies.values(), this.events]) reply?.end();
    this.replies.clear();
    this.onclose?.();
    return Promise.resolve();
  }

  /** Undefined if none of them is a request. */
  private replyTo(messages: JSONRPCMessage[], gone: AbortSignal): HttpReply | undefined {
    const ids = messages.flatMap((message) => ('method' in message && 'id' in message ? message.id : []));
    if (ids.length === 0) return undefined;
    const reply = new HttpReply(this.sessionId, new Set(ids), gone);
    for (const id of ids) {
      // An id that is used again would leave its first request open for ever.
      if (this.replies.get(id) !== reply) this.settle(id);
      this.replies.set(id, reply);
    }
    return reply;
  }

  private settle(id: RequestId | undefined, answer?: JSONRPCMessage): void {
    if (id === undefined) return;
    this.replies.get(id)?.settle(id, answer);
    this.replies.delete(id);
  }

  private listen(gone: AbortSignal): Response | Promise<Response> {
    if (this.events?.isOver === false) return refusal(409, 'This session has an event stream already.');
    this.events = new HttpReply(this.sessionId, new Set(), gone).startStream();
    return this.events.response;
  }

  private delete(): Response {
    this.onDelete();
    void this.close();
    return new Response(null);
  }
}

function cancelledBy(message: JSONRPCMessage): RequestId | undefined {
  return 'id' in message ? undefined : CancelledNotificationSchema.safeParse(message).data?.params.requestId;
}

function refusal(status: number, message: string, code = -32000): Response {
  return new Response(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }), {
    status,
    headers: { 'content-type': 'application/json', allow: 'GET, POST, DELETE' },
  });
}
