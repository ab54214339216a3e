import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { authoritiesOf } from './authorities';
import { LOOPBACK_HOST } from './http';

const METHODS = ['GET', 'POST', 'DELETE'] as const;
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

/**
 * HTTP to other servers, through the user's proxy and with their certificate authorities. Unlike Node's `fetch`, it
 * waits for a reply that is silent for long, as a slow tool's is, and it follows no redirect.
 */
export class Outgoing {
  /** Most users have no server that needs these, and reading the system's authorities takes a while. */
  private dispatchers?: { direct: Dispatcher; proxied: Dispatcher };
  private readonly plain = new Agent(PATIENT);

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** `onBroken` is told why a body ended early. Without it, the body's reader is. */
  async fetch(url: URL, init: RequestInit = {}, onBroken?: (fault: string) => unknown): Promise<Response> {
    const { statusCode: status, ...reply } = await request(url, {
      method: METHODS.find((method) => method === init.method) ?? 'GET',
      headers: Object.fromEntries(new Headers(init.headers)),
      body:
        init.body instanceof URLSearchParams
          ? init.body.toString()
          : typeof init.body === 'string'
            ? init.body
            : undefined,
      signal: init.signal,
      dispatcher: this.dispatcherFor(url),
    });
    const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    if (status === 204 || status === 205 || (status >= 300 && status < 400)) {
      await reply.body.dump();
      return new Response(null, { status, headers });
    }
    const chunks = bounded(reply.body, (fault) =>
      init.signal?.aborted === true || !onBroken ? Promise.reject(new Error(fault)) : onBroken(fault),
    );
    const stream = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const chunk = await chunks.next();
        if (chunk.done) controller.close();
        else controller.enqueue(chunk.value);
      },
      cancel: () => void chunks.return(undefined),
    });
    return new Response(stream, { status, headers });
  }

  async close(): Promise<void> {
    await Promise.all(
      [this.plain, ...Object.values(this.dispatchers ?? {})].map((dispatcher) => dispatcher.destroy()),
    );
  }

  /** A proxy could not reach this machine's own servers. */
  private dispatcherFor({ protocol, host }: URL): Dispatcher {
    if (protocol === 'http:') return this.plain;
    this.dispatchers ??= secureDispatchers(this.env);
    return LOOPBACK_HOST.test(host) ? this.dispatchers.direct : this.dispatchers.proxied;
  }
}

function secureDispatchers(env: NodeJS.ProcessEnv) {
  const tls = { ca: authoritiesOf(env) };
  const proxies = {
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  };
  return {
    direct: new Agent({ ...PATIENT, connect: tls }),
    proxied: new EnvHttpProxyAgent({ ...PATIENT, ...proxies, connect: tls, requestTls: tls, proxyTls: tls }),
  };
}

async function* bounded(
  body: AsyncIterable<Buffer>,
  onBroken: (fault: string) => unknown,
): AsyncGenerator<Buffer> {
  let bytes = 0;
  try {
    for await (const chunk of body) {
      if ((bytes += chunk.length) > LIMITS.messageBytes) throw new RangeError();
      yield chunk;
    }
  } catch (error) {
    await onBroken(
      error instanceof RangeError
        ? `It sent a reply over the limit of ${formatBytes(LIMITS.messageBytes)}.`
        : 'Its connection broke.',
    );
  }
}
