import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import { toReinsError } from '../../../shared/errors';
import { LIMITS, MINUTE } from '../../../shared/limits';
import type { FailedAttempts } from '../failed-attempts';
import type { Agents, Pass } from '../../core/sessions/agents';
import type { Session, Sessions } from '../../core/sessions/sessions';
import {
  bearerOf,
  type HttpContext,
  isForeignOrigin,
  goneSignal,
  readJson,
  refuse,
} from '../../base/net/http';
import type { GuestMcp } from './guest-mcp';
import type { McpConnections } from './mcp-connection';

/** Most clients exit without ending their session. One whose event stream has closed gets this long to return. */
const RETURN_WITHIN_MS = 5 * MINUTE;

interface Open {
  session: Session;
  transport: WebStandardStreamableHTTPServerTransport;
  cancelFarewell?: () => void;
}

/** MCP over Streamable HTTP. It keeps sessions, or a client's cancellation would never reach the held call. */
export class McpOverHttp {
  private readonly open = new Map<string, Open>();

  constructor(
    private readonly agents: Agents,
    private readonly sessions: Sessions,
    private readonly connections: McpConnections,
    private readonly guests: GuestMcp,
    private readonly failures: FailedAttempts,
    private readonly clock: Clock,
  ) {}

  async handle(c: HttpContext): Promise<Response> {
    if (isForeignOrigin(c)) return refuse(403, 'ORIGIN_NOT_ALLOWED', 'Web pages may not call this route.');
    let pass: Pass;
    let parsedBody: unknown;
    try {
      pass = this.agents.authenticate(bearerOf(c));
      if (c.req.method === 'POST') parsedBody = await readJson(c, LIMITS.messageBytes);
    } catch (cause) {
      const { code, message } = toReinsError(cause);
      if (code !== 'UNAUTHORIZED') return refuse(code === 'LIMIT_EXCEEDED' ? 413 : 400, code, message);
      this.failures.note('/mcp');
      return refuse(401, bearerOf(c).startsWith('plg_') ? 'AGENT_SESSION_INVALID' : code, message);
    }
    if (pass.agent.guest) return this.handleGuest(c, pass, parsedBody);

    const id = c.req.header('mcp-session-id');
    if (id === undefined && !isInitializeRequest(parsedBody)) {
      return refuse(
        400,
        'SESSION_REQUIRED',
        'Send initialize first, then its Mcp-Session-Id with each request.',
      );
    }
    const open = id === undefined ? await this.start(pass) : this.open.get(id);
    if (open?.session.agent.id !== pass.agent.id)
      return refuse(404, 'SESSION_NOT_FOUND', 'Initialize a new session.');

    const authInfo = { token: '', clientId: pass.agent.id, scopes: [], extra: { gone: this.watch(c, open) } };
    return open.transport.handleRequest(c.req.raw, { parsedBody, authInfo });
  }

  private handleGuest(c: HttpContext, pass: Pass, body: unknown): Response | Promise<Response> {
    if (c.req.method === 'POST') return this.guests.handle(pass, body, goneSignal(c));
    if (c.req.method !== 'DELETE')
      return refuse(405, 'METHOD_NOT_ALLOWED', 'There is no event stream for this token.');
    this.agents.revoke(pass.agent.id);
    return new Response(null, { status: 204 });
  }

  private async start(pass: Pass): Promise<Open> {
    const session = this.sessions.start(pass, 'http');
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => session.id,
      onsessionclosed: () => this.sessions.end(session.id),
    });
    const open: Open = { session, transport };
    this.open.set(session.id, open);
    session.ended.addEventListener('abort', () => {
      this.open.delete(session.id);
      open.cancelFarewell?.();
      // Held calls first get their answers.
      void this.connections.answered(session).then(() => transport.close());
    });
    await this.connections.serve(transport, { session, admitted: () => Promise.resolve(session) });
    return open;
  }

  private watch(c: HttpContext, open: Open): AbortSignal {
    const gone = goneSignal(c);
    open.cancelFarewell?.();
    open.session.lastActiveAt = this.clock.now();
    if (c.req.method !== 'GET') return gone;
    gone.addEventListener('abort', () => {
      open.cancelFarewell?.();
      if (!open.session.ended.aborted)
        open.cancelFarewell = this.clock.after(RETURN_WITHIN_MS, () => this.sessions.end(open.session.id));
    });
    return gone;
  }
}
