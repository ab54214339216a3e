import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { SECOND } from '../../../shared/limits';

/** A held call must send its first byte before a client gives up on it. */
const STREAM_AFTER_MS = SECOND;
const KEEP_ALIVE_MS = 15 * SECOND;

/**
 * The response to one HTTP request. An answer that comes at once and alone goes as plain JSON, which costs both ends
 * far less. Anything else turns the response into an event stream.
 */
export class HttpReply {
  readonly response: Promise<Response>;
  isOver = false;
  private respond: (response: Response) => void = () => {};
  private stream?: ReadableStreamDefaultController<Uint8Array>;
  private timer = setTimeout(() => this.startStream(), STREAM_AFTER_MS);

  /** It ends once as many requests as are `awaited` have been settled. */
  constructor(
    private readonly sessionId: string,
    private awaited: number,
    gone: AbortSignal,
  ) {
    this.response = new Promise((resolve) => (this.respond = resolve));
    if (gone.aborted) this.end();
    else gone.addEventListener('abort', () => this.end());
  }

  startStream(): this {
    if (this.stream || this.isOver) return this;
    clearTimeout(this.timer);
    this.timer = setInterval(() => this.write(': keepalive\n\n'), KEEP_ALIVE_MS);
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (this.stream = controller),
      cancel: () => this.stop(),
    });
    this.respondWith(body, 'text/event-stream');
    return this;
  }

  tell(message: JSONRPCMessage): void {
    this.startStream().write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  /** A request that was cancelled has no answer. */
  settle(answer?: JSONRPCMessage): void {
    if (answer && !this.stream) {
      this.stop();
      return this.respondWith(JSON.stringify(answer), 'application/json');
    }
    if (answer) this.tell(answer);
    if (--this.awaited === 0) this.end();
  }

  end(): void {
    if (this.isOver) return;
    this.startStream().stream?.close();
    this.stop();
  }

  private stop(): void {
    this.isOver = true;
    clearTimeout(this.timer);
  }

  private write(text: string): void {
    if (!this.isOver) this.stream?.enqueue(Buffer.from(text));
  }

  private respondWith(body: string | ReadableStream, type: string): void {
    const headers = { 'content-type': type, 'cache-control': 'no-store', 'mcp-session-id': this.sessionId };
    this.respond(new Response(body, { headers }));
  }
}
