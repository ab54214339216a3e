import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import { toReinsError } from '../../../shared/errors';
import { LIMITS, MINUTE } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import {
  bearerOf,
  type HttpContext,
  isForeignOrigin,
  goneSignal,
  readJson,
  refuse,
} from '../../base/net/http';
import type { Agents, Pass } from '../../core/sessions/agents';
import type { Connection } from '../../core/sessions/connection';
import type { Sessions } from '../../core/sessions/sessions';
import type { Windows } from '../../core/sessions/windows';
import type { FailedAttempts } from '../../core/trail/failed-attempts';
import type { GuestMcp } from './guest-mcp';
import { HttpTransport } from './http-transport';
import type { McpConnections } from './mcp-connection';
import { isStateless } from './revision';
import type { CallerOf, StatelessHttp } from './stateless-http';

/** Most clients exit without ending their session. One whose event stream has closed gets this long to return. */
const RETURN_WITHIN_MS = 5 * MINUTE;

interface Open {
  connection: Connection;
  transport: HttpTransport;
  ready: Promise<void>;
  cancelFarewell?: () => void;
}

interface Services {
  agents: Agents;
  sessions: Sessions;
  windows: Windows;
  connections: McpConnections;
  guests: GuestMcp;
  stateless: StatelessHttp;
  failures: FailedAttempts;
  clock: Clock;
}

/** MCP over Streamable HTTP. It keeps connections, or a client's cancellation would never reach the held call. */
export class McpOverHttp {
  /** By `Mcp-Session-Id`, which is the id of the session that the connection began with. */
  private readonly open = new Map<string, Open>();
  /** Where the revision has no connections, each token stands for one. */
  private readonly byToken = new Map<string, Connection>();

  constructor(private readonly services: Services) {
    services.sessions.events.on('ended', (ended) => {
      for (const [id, { connection }] of this.open) if (connection.session.id === ended) this.close(id);
      for (const [key, connection] of this.byToken)
        if (connection.session.id === ended && this.byToken.delete(key)) connection.close();
    });
  }

  async handle(c: HttpContext): Promise<Response> {
    const { agents, failures } = this.services;
    if (isForeignOrigin(c)) return refuse(403, 'ORIGIN_NOT_ALLOWED', 'Web pages may not call this route.');
    let pass: Pass;
    let parsedBody: unknown;
    try {
      pass = agents.authenticate(bearerOf(c));
      if (c.req.method === 'POST') parsedBody = await readJson(c, LIMITS.messageBytes);
    } catch (cause) {
      const { code, message } = toReinsError(cause);
      if (code !== 'UNAUTHORIZED') return refuse(code === 'LIMIT_EXCEEDED' ? 413 : 400, code, message);
      failures.note('/mcp');
      return refuse(401, bearerOf(c).startsWith('plg_') ? 'AGENT_SESSION_INVALID' : code, message);
    }
    if (isStateless(parsedBody))
      return this.services.stateless.handle(c.req.raw, parsedBody, this.callerOf(c, pass));
    if (pass.agent.guest) return this.handleGuest(c, pass, parsedBody);

    const id = c.req.header('mcp-session-id');
    if (id === undefined && !isInitializeRequest(parsedBody)) {
      return refuse(
        400,
        'SESSION_REQUIRED',
        'Send initialize first, then its Mcp-Session-Id with each request.',
      );
    }
    const open =
      id === undefined ? this.start(pass) : (this.open.get(id) ?? this.resume(id, pass, c.req.method));
    if (open?.connection.attachment.pass.agent.id !== pass.agent.id)
      return refuse(404, 'SESSION_NOT_FOUND', 'Initialize a new session.');

    const gone = this.watch(c, open);
    await open.ready;
    return open.transport.handle(c.env.incoming, parsedBody, gone);
  }

  private callerOf(c: HttpContext, pass: Pass): CallerOf {
    const { guests, windows, connections } = this.services;
    if (pass.agent.guest) return () => guests.callerOf(pass);
    return (client) => {
      const key = keyOf(sha256(bearerOf(c)));
      const connection = this.byToken.get(key) ?? windows.connect({ pass, via: 'http', key });
      this.byToken.set(key, connection);
      return connections.callerIn({ connection, admitted: () => Promise.resolve(connection) }, client);
    };
  }

  private handleGuest(c: HttpContext, pass: Pass, body: unknown): Response | Promise<Response> {
    if (c.req.method === 'POST') return this.services.guests.handle(pass, body, goneSignal(c));
    if (c.req.method !== 'DELETE')
      return refuse(405, 'METHOD_NOT_ALLOWED', 'There is no event stream for this token.');
    this.services.agents.revoke(pass.agent.id);
    return new Response(null, { status: 204 });
  }

  private start(pass: Pass): Open {
    const { sessions } = this.services;
    const session = sessions.start(pass, 'http');
    sessions.link(session, keyOf(session.id));
    return this.serve(session.id, pass);
  }

  /** A client comes back after a restart, or a long silence. Only a call revives a session; its event stream does not. */
  private resume(id: string, pass: Pass, method: string): Open | undefined {
    const { sessions } = this.services;
    if ((method === 'GET' && !sessions.isOpen(id)) || !sessions.find(pass, keyOf(id), 'http'))
      return undefined;
    return this.serve(id, pass);
  }

  private serve(id: string, pass: Pass): Open {
    const { sessions, windows, connections } = this.services;
    const connection = windows.connect({ pass, via: 'http', key: keyOf(id) });
    const transport = new HttpTransport(id, () => {
      sessions.unlink(pass.agent, keyOf(id));
      this.close(id);
    });
    const ready = connections.serve(transport, { connection, admitted: () => Promise.resolve(connection) });
    const open = { connection, transport, ready };
    this.open.set(id, open);
    return open;
  }

  /** Leaves no timer behind. */
  closeAll(): void {
    for (const id of this.open.keys()) this.close(id);
  }

  private close(id: string): void {
    const open = this.open.get(id);
    if (!open) return;
    this.open.delete(id);
    open.cancelFarewell?.();
    open.connection.close();
    // Held calls first get their answers.
    const answered = this.services.connections.answered(open.connection.session);
    void Promise.all([open.ready, answered]).then(() => open.transport.close());
  }

  private watch(c: HttpContext, open: Open): AbortSignal {
    const { clock } = this.services;
    const gone = goneSignal(c);
    open.cancelFarewell?.();
    open.connection.session.record.lastActiveAt = clock.now();
    if (c.req.method !== 'GET') return gone;
    gone.addEventListener('abort', () => {
      const id = open.transport.sessionId;
      open.cancelFarewell?.();
      if (this.open.get(id) === open)
        open.cancelFarewell = clock.after(RETURN_WITHIN_MS, () => this.close(id));
    });
    return gone;
  }
}

const keyOf = (id: string) => `connection ${id}`;
