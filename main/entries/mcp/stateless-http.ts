import type { McpHttpHandler } from '@modelcontextprotocol/server';
import type { Caller, Responder } from './responder';
import { waiterOf } from './waiter';

/** Gives the caller of a request, from the name that its client gives. */
export type CallerOf = (client: string | undefined) => Omit<Caller, 'waiter'>;

/** Revision 2026-07-28 over HTTP. Each request stands alone, and closing its stream cancels it. */
export class StatelessHttp {
  private handler?: Promise<McpHttpHandler>;
  private readonly callers = new WeakMap<object, CallerOf>();

  constructor(private readonly responder: Responder) {}

  async handle(request: Request, parsedBody: unknown, callerOf: CallerOf): Promise<Response> {
    const authInfo = { token: '', clientId: '', scopes: [] };
    this.callers.set(authInfo, callerOf);
    return (await (this.handler ??= this.load())).fetch(request, { parsedBody, authInfo });
  }

  /** Subscribers are told that there may be a change, since no list is remembered for them. */
  async refreshLists(): Promise<void> {
    const { notify } = (await this.handler) ?? {};
    notify?.toolsChanged();
    notify?.promptsChanged();
    notify?.resourcesChanged();
  }

  async close(): Promise<void> {
    await (await this.handler)?.close();
  }

  private async load(): Promise<McpHttpHandler> {
    const { createMcpHandler, statelessServer } = await import('./stateless-server');
    return createMcpHandler(
      ({ authInfo }) =>
        statelessServer((method, params, exchange) => {
          const callerOf = authInfo && this.callers.get(authInfo);
          if (!callerOf) throw new Error('A request came without its caller.');
          return this.responder.respond(method, params, {
            ...callerOf(exchange.client),
            waiter: waiterOf(exchange),
          });
        }),
      // A held call must send its first byte before a client gives up on it.
      { legacy: 'reject', responseMode: 'sse' },
    );
  }
}
