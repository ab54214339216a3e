import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { ReinsError, systemCode } from '../../../shared/errors';
import { formatBytes } from '../../../shared/limits';
import type { Log } from '../log';
import { isLongJson, nextTurn } from '../steps';

export type Routes = Hono<{ Bindings: HttpBindings }>;
export type HttpContext = Context<{ Bindings: HttpBindings }>;

interface Sockets {
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void;
  close(): unknown;
}

/** The port is left open, since an SSH tunnel changes it. A rebinding page cannot send these names. */
export const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Where a server listens, and whom it turns away before any route. */
export interface Reach {
  host: string;
  defaultPort: number;
  maxConnections: number;
  refusalOf(request: Pick<IncomingMessage, 'headers'>): Response | undefined;
}

const THIS_MACHINE: Reach = {
  host: '127.0.0.1',
  defaultPort: 7346,
  maxConnections: 2048,
  refusalOf: ({ headers }) =>
    LOOPBACK_HOST.test(headers.host ?? '')
      ? undefined
      : refuse(403, 'HOST_NOT_ALLOWED', 'Use 127.0.0.1 or localhost.'),
};

/** The one HTTP listener. On a device it is on loopback only. */
export class HttpServer {
  readonly routes: Routes = new Hono();
  port = 0;
  private readonly server: Server;
  private sockets?: Sockets;

  constructor(
    log: Log,
    private readonly reach = THIS_MACHINE,
  ) {
    this.routes.notFound(() => refuse(404, 'NOT_FOUND', 'There is no such route.'));
    this.routes.onError((error, { req }) =>
      refuse(500, 'INTERNAL_ERROR', log.explain(error, `${req.method} request`).message),
    );
    const listener = getRequestListener(
      (request, env) => reach.refusalOf(env.incoming) ?? this.routes.fetch(request, env),
    );
    this.server = createServer((request, response) => void listener(request, response));
    this.server.maxConnections = reach.maxConnections;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Clients are configured with the port, so only a first start, which has none yet, may pick another. */
  async listen(port: number | undefined): Promise<void> {
    try {
      await this.bind(port ?? this.reach.defaultPort);
    } catch (error) {
      if (systemCode(error) !== 'EADDRINUSE') throw error;
      if (port !== undefined) {
        throw new ReinsError(
          'PORT_IN_USE',
          `Port ${port} is already in use. Stop the program that has it, or choose another with --port.`,
        );
      }
      await this.bind(0);
    }
  }

  /** Hands it the WebSockets. The server cannot close those itself, and would wait for them. */
  onUpgrade(sockets: Sockets): void {
    this.sockets = sockets;
    this.server.on('upgrade', (request, stream, head) => sockets.upgrade(request, stream, head));
  }

  async close(): Promise<void> {
    await this.sockets?.close();
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async bind(port: number): Promise<void> {
    await once(this.server.listen(port, this.reach.host), 'listening');
    const address = this.server.address();
    if (typeof address === 'object' && address) this.port = address.port;
  }
}

export function refuse(status: number, code: string, message: string): Response {
  return new Response(JSON.stringify({ error: { code, message } }), {
    status,
    headers: { 'content-type': 'application/json', ...(status === 401 && { 'www-authenticate': 'Bearer' }) },
  });
}

export function bearerOf(c: HttpContext): string {
  return /^Bearer +(.+)$/i.exec(c.env.incoming.headers.authorization ?? '')?.[1] ?? '';
}

/** Programs send no Origin, and our own pages send ours. */
export function isForeignOrigin(c: HttpContext): boolean {
  const { origin, host } = c.env.incoming.headers;
  return origin !== undefined && origin !== `http://${host}`;
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });
/** A long body takes turns to parse, and one that follows it on the same connection must not overtake it. */
const parsing = new WeakMap<Duplex, Promise<void>>();

/** Stops reading as soon as the body passes `maxBytes`. */
export async function readJson(c: HttpContext, maxBytes: number): Promise<unknown> {
  const { incoming } = c.env;
  const tooLarge = () =>
    new ReinsError('LIMIT_EXCEEDED', `The body is over the limit of ${formatBytes(maxBytes)}.`);
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise((resolve, reject) => {
    incoming.on('data', (chunk: Buffer) =>
      (size += chunk.length) > maxBytes ? reject(tooLarge()) : chunks.push(chunk),
    );
    incoming.once('end', resolve).once('error', reject);
  });
  const earlier = parsing.get(incoming.socket);
  if (!earlier && !isLongJson(size)) return parseJson(chunks, size);
  const body = Promise.resolve(earlier).then(() => parseJson(chunks, size));
  const passedOn = Promise.allSettled([body]).then(async () => {
    await nextTurn();
    if (parsing.get(incoming.socket) === passedOn) parsing.delete(incoming.socket);
  });
  parsing.set(incoming.socket, passedOn);
  return body;
}

async function parseJson(chunks: Buffer[], size: number): Promise<unknown> {
  try {
    const text = UTF8.decode(Buffer.concat(chunks));
    if (!isLongJson(size)) return JSON.parse(text);
    // Parsing cannot be interrupted, so it gets a turn to itself.
    await nextTurn();
    const body: unknown = JSON.parse(text);
    await nextTurn();
    return body;
  } catch {
    throw new ReinsError('INVALID_PARAMS', 'The body is not JSON in UTF-8.');
  }
}

/** Aborts if the client goes before it has the whole response. */
export function goneSignal({ env: { outgoing } }: HttpContext): AbortSignal {
  // Parsing a large body takes turns, in which the client may have gone already.
  if (outgoing.destroyed) return AbortSignal.abort();
  const gone = new AbortController();
  outgoing.once('close', () => outgoing.writableFinished || gone.abort());
  return gone.signal;
}
