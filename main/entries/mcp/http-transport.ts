import type { IncomingMessage } from 'node:http';
import type { Transport, TransportSendOptions } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CancelledNotificationSchema,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type JSONRPCRequest,
  type JSONRPCResponse,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { HttpReply } from './http-reply';

const LARGEST_BATCH = 100;
const batchSchema = z.array(JSONRPCMessageSchema).min(1).max(LARGEST_BATCH);

/** A request that has not been answered, with the id that its client gave it. */
interface Awaited {
  id: RequestId;
  reply: HttpReply;
}

/**
 * Streamable HTTP for one connection. The SDK's own transport must choose between JSON and an event stream before it
 * knows whether a call will be held, and it cannot take up a connection that began before a restart.
 */
export class HttpTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  /**
   * By the number under which the server knows each. A client may use an id again while it is awaited, and the SDK
   * would then give one request the other's answer. It also cannot cancel the id 0.
   */
  private readonly awaited = new Map<RequestId | undefined, Awaited>();
  private lastNumber = 0;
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

    const requests = messages.filter(isRequest).length;
    const reply = requests > 0 ? new HttpReply(this.sessionId, requests, gone) : undefined;
    if (isBatch) reply?.startStream();
    const authInfo = { token: '', clientId: '', scopes: [], extra: { gone } };
    for (const message of messages) {
      if (!reply || !isRequest(message)) this.hear(message);
      else {
        const number = ++this.lastNumber;
        this.awaited.set(number, { id: message.id, reply });
        this.onmessage?.({ ...message, id: number }, { authInfo, requestInfo: { headers } });
      }
    }
    return reply?.response ?? new Response(null, { status: 202 });
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage, { relatedRequestId }: TransportSendOptions = {}): Promise<void> {
    if (!('method' in message)) this.settle(message.id, message);
    else
      (relatedRequestId === undefined ? this.events : this.awaited.get(relatedRequestId)?.reply)?.tell(
        message,
      );
    return Promise.resolve();
  }

  close(): Promise<void> {
    for (const { reply } of this.awaited.values()) reply.end();
    this.awaited.clear();
    this.events?.end();
    this.onclose?.();
    return Promise.resolve();
  }

  private hear(message: JSONRPCMessage): void {
    const cancellation = CancelledNotificationSchema.safeParse(message).data;
    if (!cancellation) return this.onmessage?.(message);
    for (const [requestId, { id }] of this.awaited) {
      if (id !== cancellation.params.requestId) continue;
      this.onmessage?.({ jsonrpc: '2.0', ...cancellation, params: { ...cancellation.params, requestId } });
      this.settle(requestId);
    }
  }

  private settle(number: RequestId | undefined, answer?: JSONRPCResponse): void {
    const request = this.awaited.get(number);
    this.awaited.delete(number);
    request?.reply.settle(answer && { ...answer, id: request.id });
  }

  private listen(gone: AbortSignal): Response | Promise<Response> {
    if (this.events?.isOver === false) return refusal(409, 'This session has an event stream already.');
    this.events = new HttpReply(this.sessionId, 0, gone).startStream();
    return this.events.response;
  }

  private delete(): Response {
    this.onDelete();
    void this.close();
    return new Response(null);
  }
}

const isRequest = (message: JSONRPCMessage): message is JSONRPCRequest =>
  'method' in message && 'id' in message;

function refusal(status: number, message: string, code = -32000): Response {
  return new Response(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }), {
    status,
    headers: { 'content-type': 'application/json', allow: 'GET, POST, DELETE' },
  });
}
