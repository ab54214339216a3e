import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Server,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { RpcError } from './protocol-errors';
import type { Relay } from './relay';
import { type Respond, statelessServer } from './stateless-server';

/** The revision in which the relay speaks to the app. */
const RELAYED_REVISION = '2025-11-25';

interface Waiting {
  settle(message: JSONRPCMessage): void;
  exchange: Parameters<Respond>[2];
}

/**
 * Serves revision 2026-07-28 on stdio, in front of a relay. The SDK answers what that revision adds, such as discovery
 * and subscriptions, and each other request goes on to the relay, which outlives the app as it does for any client.
 */
export class StatelessRelay {
  private readonly relay: Relay;
  private readonly transport: Transport;
  private readonly waiting = new Map<unknown, Waiting>();
  private server?: Server;
  private sent = 0;

  constructor(
    relayTo: (toClient: (line: string) => void) => Relay,
    private readonly toClient: (line: string) => void,
  ) {
    this.relay = relayTo((line) => this.fromRelay(line));
    this.transport = {
      start: () => Promise.resolve(),
      send: (message) => Promise.resolve(toClient(JSON.stringify(message))),
      close: () => Promise.resolve(),
    };
    const { transport } = this;
    serveStdio(() => (this.server = statelessServer((...request) => this.forward(...request))), {
      transport,
      legacy: 'reject',
    });
  }

  fromClient(line: string): void {
    try {
      this.transport.onmessage?.(parseJSONRPCMessage(JSON.parse(line)));
    } catch {
      const error = { code: -32700, message: 'The line is not a JSON-RPC message.' };
      this.toClient(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
    }
  }

  close(): void {
    this.relay.close();
  }

  private readonly forward: Respond = (method, params, exchange) => {
    if (this.sent === 0) {
      const clientInfo = { name: exchange.client ?? 'agent', version: '' };
      this.send({
        id: 0,
        method: 'initialize',
        params: { protocolVersion: RELAYED_REVISION, capabilities: {}, clientInfo },
      });
    }
    const id = ++this.sent;
    const { meta, cancelled } = exchange;
    return new Promise((resolve, reject) => {
      const settle = (message: JSONRPCMessage) => {
        this.waiting.delete(id);
        if ('error' in message)
          reject(new RpcError(message.error.code, message.error.message, message.error.data));
        else resolve('result' in message ? message.result : {});
      };
      this.waiting.set(id, { settle, exchange });
      cancelled.addEventListener('abort', () => {
        if (!this.waiting.delete(id)) return;
        this.send({ method: 'notifications/cancelled', params: { requestId: id } });
        resolve({});
      });
      this.send({ id, method, params: { ...(params instanceof Object && params), _meta: meta } });
    });
  };

  private fromRelay(line: string): void {
    const message = parseJSONRPCMessage(JSON.parse(line));
    if (!('method' in message)) return this.waiting.get(message.id)?.settle(message);
    const { method, params } = message;
    // A client that has gone needs no news.
    if (method !== 'notifications/progress')
      return void this.server?.notification({ method }).catch(() => {});
    const progressed = [...this.waiting.values()].find(
      ({ exchange }) => exchange.meta?.progressToken === params?.progressToken,
    );
    void progressed?.exchange.notify({ method, params: { ...params } }).catch(() => {});
  }

  private send(message: object): void {
    this.relay.fromClient(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }
}
