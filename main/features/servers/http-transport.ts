import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { formatBytes, LIMITS } from '../../../shared/limits';

/**
 * Node's `fetch` gives up on a reply that is silent for five minutes, which would cut a slow tool. This one
 * waits, goes only to the server's own URL, and follows no redirect.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  /** Why it ended. */
  fault?: string;

  constructor(url: URL, headers: Record<string, string>) {
    super(url, { requestInit: { headers }, fetch: (_, init) => this.exchange(url, init) });
  }

  private async exchange(url: URL, { method, headers, body, signal }: RequestInit = {}): Promise<Response> {
    const options = {
      method,
      headers: Object.fromEntries(new Headers(headers)),
      signal: signal ?? undefined,
    };
    const reply = await new Promise<IncomingMessage>((resolve, reject) =>
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { ...options, agent: false }, resolve)
        .on('error', reject)
        .end(typeof body === 'string' ? body : undefined),
    );
    const { statusCode: status = 500 } = reply;
    if (status >= 300 && status < 400) {
      reply.destroy();
      throw new Error('It answered with a redirect, which Reins does not follow. Give its final URL.');
    }
    const received = Object.entries(reply.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    if (status === 204 || status === 205) {
      reply.resume();
      return new Response(null, { status, headers: received });
    }
    const chunks = this.bodyOf(reply, method === 'POST');
    const stream = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const chunk = await chunks.next();
        if (chunk.done) controller.close();
        else controller.enqueue(chunk.value);
      },
      cancel: () => void chunks.return(undefined),
    });
    return new Response(stream, { status, headers: received });
  }

  /** The SDK would wait out the timeout for an answer whose stream has broken. */
  private async *bodyOf(reply: AsyncIterable<Buffer>, isAnswer: boolean): AsyncGenerator<Buffer> {
    let bytes = 0;
    try {
      for await (const chunk of reply) {
        if ((bytes += chunk.length) > LIMITS.messageBytes) throw new RangeError();
        yield chunk;
      }
    } catch (error) {
      if (!isAnswer) throw error;
      this.fault ??=
        error instanceof RangeError
          ? `It sent a reply over the limit of ${formatBytes(LIMITS.messageBytes)}.`
          : 'Its connection broke.';
      await this.close();
    }
  }
}
