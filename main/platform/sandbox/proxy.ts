import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { Server as Listener } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../shared/errors';
import { sha256 } from '../../base/digest';
import { canonicalHost } from '../../base/net/hosts';
import { type Bounds, type Route, Unreachable } from './back-end';

const MOST_CONNECTIONS = 512;

/** Git sends its password only once it has been asked for it. */
const CHALLENGE =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="Reins"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n';

/** Leads programs to the proxy at `url`. */
export const proxyVariables = (url: string): NodeJS.ProcessEnv => ({
  HTTP_PROXY: url,
  HTTPS_PROXY: url,
  http_proxy: url,
  https_proxy: url,
  // Yarn 2 and later read only their own.
  YARN_HTTP_PROXY: url,
  YARN_HTTPS_PROXY: url,
});

/** Gives the free port that it took. */
export async function listenOnLoopback(server: Listener): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  if (address === null || typeof address === 'string') throw new Error('The listener has no port.');
  return address.port;
}

/**
 * The HTTP proxy that is a confined command's only way out. Each command has its own, which asks in that
 * command's name. TLS passes through unread.
 */
export class Proxy {
  readonly server: Server;
  private readonly sockets = new Set<Duplex>();

  /** With a `password`, it serves only the user `reins` who gives it. */
  constructor(
    private readonly connect: Bounds['dial'],
    password?: string,
  ) {
    const login = sha256(`Basic ${Buffer.from(`reins:${password}`).toString('base64')}`);
    const isStranger = ({ headers }: IncomingMessage) =>
      password !== undefined && sha256(headers['proxy-authorization'] ?? '') !== login;
    // A request waits for as long as a person takes.
    this.server = createServer({ requestTimeout: 0 }, (incoming, response) => {
      if (isStranger(incoming)) return void incoming.socket.end(CHALLENGE);
      this.forward(incoming, response).catch((error: unknown) => {
        if (error instanceof Unreachable) response.destroy();
        else response.writeHead(502, { 'content-type': 'text/plain' }).end(`Reins: ${messageOf(error)}\n`);
      });
    });
    this.server.maxConnections = MOST_CONNECTIONS;
    this.server.on('connection', (socket) => this.hold(socket));
    this.server.on('connect', (incoming, client, head) => {
      if (isStranger(incoming)) return void client.end(CHALLENGE);
      this.tunnel(incoming.url ?? '', client, head).catch(() =>
        client.end('HTTP/1.1 502 Not connected by Reins\r\n\r\n'),
      );
    });
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async tunnel(authority: string, client: Duplex, head: Buffer): Promise<void> {
    const { socket: upstream } = await this.dial(new URL(`http://${authority}`), 'tunnel', client);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    upstream.write(head);
    splice(client, upstream);
  }

  private async forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Error(`Use CONNECT for ${url.protocol} addresses.`);
    const { socket: upstream, proxyHeaders } = await this.dial(url, 'request', incoming.socket);
    const { 'proxy-connection': _hop, 'proxy-authorization': _login, ...headers } = incoming.headers;
    const outgoing = request({
      createConnection: () => upstream,
      method: incoming.method,
      path: (proxyHeaders ? url.origin : '') + url.pathname + url.search,
      headers: { ...headers, ...proxyHeaders, host: url.host, connection: 'close' },
    });
    outgoing.on('error', () => response.destroy());
    outgoing.on('response', (answer) => {
      answer.on('error', () => response.destroy());
      try {
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.rawHeaders));
      } catch {
        // Node parses some answers that it refuses to send, such as status 000.
        response.destroy();
      }
    });
    response.on('close', () => upstream.destroy());
    incoming.pipe(outgoing);
  }

  private async dial({ hostname, port }: URL, use: 'tunnel' | 'request', client: Duplex): Promise<Route> {
    const host = canonicalHost(hostname);
    if (!host) throw new Error(`${hostname} is not a host name or an address.`);
    const route = await this.connect(host, Number(port || 80), use);
    this.hold(route.socket);
    if (!client.destroyed) return route;
    route.socket.destroy();
    throw new Error('The command gave up.');
  }

  private hold(socket: Duplex): void {
    this.sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }
}

/** Joins two connections until either ends. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}
