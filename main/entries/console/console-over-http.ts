import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { isMethodName, type Reply } from '../../../shared/console/contract';
import { type ErrorCode, toReinsError } from '../../../shared/errors';
import { MiB, SECOND } from '../../../shared/limits';
import { type Aside, isLarge } from '../../base/aside';
import { JSON_BYTES } from '../../base/json-bytes';
import { type HttpContext, readJson } from '../../base/net/http';
import type { Console, Principal } from '../../core/console/console';

// The browser transport, as `reins serve` and a hub both speak it. Each has its own way to sign a person in.

/** Proxies close a response that has been silent for a minute or so. */
const HEARTBEAT_MS = 20 * SECOND;
/** A reply of this size is mostly diffs or output, which are quicker to hand to another thread than to encode. */
const LARGE_REPLY = 4 * MiB;

export async function answerCall<Who>(
  c: HttpContext,
  console: Console<Who>,
  principal: Principal<Who>,
  aside?: Aside,
): Promise<Response> {
  const method = c.req.param('method') ?? '';
  if (!isMethodName(method)) return failure(404, 'NOT_FOUND', 'The console has no such method.');
  try {
    const reply = await console.call(principal, method, await readJson(c, 4 * MiB));
    return respond(200, aside && isLarge(reply, LARGE_REPLY) ? await aside.run(JSON_BYTES, [reply]) : reply);
  } catch (error) {
    const { code, message } = toReinsError(error);
    return failure(400, code, message);
  }
}

export function streamEvents(
  { env: { outgoing } }: HttpContext,
  source: Pick<Console, 'subscribe'>,
): Response {
  if (outgoing.destroyed) return RESPONSE_ALREADY_SENT;
  outgoing
    .writeHead(200, {
      'content-type': 'application/x-ndjson',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    })
    .flushHeaders();
  const write = (line: string) => {
    // A tab that has stopped reading is dropped. It fetches everything again when it reconnects.
    if (outgoing.writableLength > MiB) outgoing.destroy();
    else outgoing.write(`${line}\n`);
  };
  const unsubscribe = source.subscribe((event) => write(JSON.stringify(event)));
  const heartbeat = setInterval(() => write(''), HEARTBEAT_MS);
  outgoing.once('close', () => {
    unsubscribe();
    clearInterval(heartbeat);
  });
  return RESPONSE_ALREADY_SENT;
}

export function respond(status: number, reply: Reply | Buffer<ArrayBuffer>): Response {
  return new Response(Buffer.isBuffer(reply) ? reply : JSON.stringify(reply), {
    status,
    headers: { 'content-type': 'application/json', 'cache-control': 'no-store' },
  });
}

export function failure(status: number, code: ErrorCode, message: string): Response {
  return respond(status, { ok: false, code, message });
}
