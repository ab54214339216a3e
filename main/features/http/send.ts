import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request as http } from 'node:http';
import { request as https } from 'node:https';
import type { Clock } from '../../../shared/clock';
import { messageOf, ReinsError, systemCode } from '../../../shared/errors';
import { LIMITS, SECOND } from '../../../shared/limits';
import { readBody } from '../../base/net/read-body';
import type { pinnedTo } from '../../base/net/resolve';

export interface Message {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  truncated: boolean;
}

/** One exchange on a connection of its own, within a time that covers the whole body. It follows no redirect. */
export async function send(
  { url, method, headers, body, timeoutMs }: Message,
  pinned: Awaited<ReturnType<typeof pinnedTo>>,
  clock: Clock,
  signal: AbortSignal,
): Promise<Reply> {
  const request = (url.protocol === 'https:' ? https : http)(url, {
    method,
    headers,
    agent: false,
    signal,
    ...pinned,
  });
  let late: ReinsError | undefined;
  const cancel = clock.after(timeoutMs, () => {
    late = new ReinsError(
      'TIMEOUT',
      `${url.origin} did not finish within ${timeoutMs / SECOND} s. It may have acted on the request all the same.`,
    );
    request.destroy(late);
  });
  try {
    const [response] = (await once(request.on('error', () => {}).end(body), 'response')) as [IncomingMessage];
    const read = await readBody(response, LIMITS.outputBytes);
    if (late) throw late;
    return { status: response.statusCode ?? 0, headers: response.headers, ...read };
  } catch (error) {
    signal.throwIfAborted();
    throw late ?? unreachable(url, error);
  } finally {
    cancel();
    request.destroy();
  }
}

export function unreachable({ origin }: URL, error: unknown): ReinsError {
  return new ReinsError(
    'NETWORK_ERROR',
    `The request to ${origin} failed: ${systemCode(error) ?? messageOf(error)}.`,
  );
}
