import { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocketServer } from 'ws';
import type { Clock } from '../../../../shared/clock';
import { KiB } from '../../../../shared/limits';
import { CLOSE } from '../../../../shared/surface/protocol';
import { LOOPBACK_HOST } from '../../../base/net/http';
import type { Trail } from '../../../core/trail/trail';
import { type Binding, type Bindings, pageSessionIdOf } from './bindings';
import { type Channel, GOING_AWAY, webSocketChannel } from './channel';
import { GatewayError } from './gateway-error';
import { responseSchema } from './page-link';
import type { PageSession, PageSessions } from './page-sessions';
import { PageSocket } from './page-socket';

const MOST_SOCKETS = 512;

/** The pages that are connected to the embedded gateway. It keeps each told of its agent. */
export class PageSockets {
  readonly events = new EventEmitter<{ answeredLate: [traceId: string, title: string, ran: boolean] }>();
  /** It is loaded for the first page. */
  private server?: WebSocketServer;
  private closed = false;
  private readonly connected = new Map<string, PageSocket>();

  constructor(
    private readonly sessions: PageSessions,
    private readonly bindings: Bindings,
    private readonly trail: Trail,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    bindings.events.on('opened', (binding) => this.tell('opened', binding));
    bindings.events.on('closed', (binding) => this.tell('closed', binding));
    sessions.events.on('ended', ({ id }, why) => {
      const binding = bindings.onPage(id);
      if (binding) bindings.end(binding, why);
      this.connected.get(id)?.close(CLOSE[why], `Page session ${why}`);
    });
  }

  of(pageSessionId: string | undefined): PageSocket | undefined {
    const socket = this.connected.get(pageSessionId ?? '');
    return socket?.open ? socket : undefined;
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on('error', () => stream.destroy());
    void import('ws').then(({ WebSocketServer }) => {
      this.server ??= new WebSocketServer({ noServer: true, maxPayload: 512 * KiB });
      this.accept(this.server, request, stream, head);
    });
  }

  private accept(server: WebSocketServer, request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const refuse = (status: number) =>
      void stream.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`, () => stream.destroy());
    const [path, query] = (request.url ?? '').split('?');
    if (!LOOPBACK_HOST.test(request.headers.host ?? '')) return refuse(403);
    if (path !== '/surface') return refuse(404);
    if (this.closed || server.clients.size >= MOST_SOCKETS) return refuse(503);

    try {
      const session = this.sessions.authenticate(
        new URLSearchParams(query).get('token') ?? '',
        request.headers.origin,
      );
      server.handleUpgrade(request, stream, head, (socket) =>
        this.adopt(webSocketChannel(socket, this.clock), session),
      );
    } catch (error) {
      if (!(error instanceof GatewayError)) return refuse(503);
      if (error.wireCode !== 'PAGE_SESSION_INVALID') return refuse(error.httpStatus);
      // A browser cannot see why an upgrade failed, and would retry a dead token for ever.
      server.handleUpgrade(request, stream, head, (socket) =>
        socket.on('error', () => {}).close(CLOSE.expired, 'No such page session'),
      );
    }
  }

  close(): void {
    this.closed = true;
    for (const socket of this.connected.values()) socket.close(GOING_AWAY, 'Reins is stopping');
    for (const socket of this.server?.clients ?? []) socket.terminate();
  }

  adopt(channel: Channel, { id, title }: PageSession): void {
    const socket = new PageSocket(channel, this.clock, {
      greeted: () => {
        if (!this.sessions.find(id)) return socket.close(CLOSE.expired, 'Page session ended');
        this.connected.get(id)?.close(CLOSE.replaced, 'Replaced by a newer socket');
        this.connected.set(id, socket);
        const binding = this.bindings.onPage(id);
        if (binding) this.tell('opened', binding);
        this.onChange();
      },
      suspensionChanged: this.onChange,
      answeredLate: (traceId, response) => {
        const answer = responseSchema.safeParse(response).data;
        const succeeded = answer?.ok === true && !answer.result.error;
        // What it said is output, which an event would take to exports and hubs that get none.
        this.trail.note({
          type: 'page.answered_late',
          summary: `${title} answered ${traceId} after its outcome was given as unknown.`,
          after: { succeeded },
        });
        this.events.emit('answeredLate', traceId, title, succeeded);
      },
    });
    channel.onClose(() => {
      if (this.connected.get(id) === socket) this.connected.delete(id);
      this.onChange();
    });
  }

  private tell(action: 'opened' | 'closed', binding: Binding): void {
    const { id: sessionId, agentName: agentId, userId = 'unverified', scope, expiresAt } = binding;
    const session = {
      sessionId,
      agentId,
      userId,
      scope,
      expiresAt,
      ...(action === 'closed' && { revokedAt: this.clock.now() }),
    };
    this.of(pageSessionIdOf(binding))?.send({ type: 'agent_session', action, session });
  }
}
