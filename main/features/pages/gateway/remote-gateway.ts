import { z } from 'zod';
import type { Clock } from '../../../../shared/clock';
import { messageOf, ReinsError, systemCode } from '../../../../shared/errors';
import { validate } from '../../../../shared/intent';
import { jsonIn } from '../../../../shared/json';
import { MINUTE, MiB, SECOND } from '../../../../shared/limits';
import { readBody } from '../../../base/net/read-body';
import {
  expiryIn,
  type Invocation,
  notConnected,
  outcomeUnknown,
  type PageLink,
  type PageResponse,
  PROMPT_TIMEOUT_MS,
  responseSchema,
} from './page-link';

const POLL_MS = SECOND / 2;
/** A gateway that is silent for this long is holding the call. */
const HELD_MS = 2 * SECOND;

const replySchema = z.object({
  result: z.object({
    content: z.array(z.object({ text: z.string() })).min(1),
    isError: z.boolean().optional(),
  }),
});
const stateSchema = z.object({
  state: z.string(),
  requestId: z.string(),
  response: z.unknown().optional(),
  approval: z.unknown().optional(),
});

/** Failures that Pling's gateway reports as answers, although the page may still act. */
const NO_REAL_ANSWER = /^(GATEWAY_|PAGE_DISCONNECTED|INVALID_PAGE_RESPONSE|OUTCOME_UNKNOWN)/;

/** Posts JSON and reads JSON. A redirect is an error, so a credential never follows one. */
export async function postJson(
  url: string,
  body: unknown,
  headers = {},
): Promise<{ status: number; json: unknown }> {
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
    body: JSON.stringify(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(MINUTE),
  });
  const { bytes, truncated } = await readBody(response.body, 4 * MiB);
  if (response.status >= 300 && response.status < 400)
    throw new Error('It redirects, which Reins does not follow');
  if (truncated) throw new Error('Its answer is over 4 MiB');
  return { status: response.status, json: jsonIn(bytes.toString()) };
}

/** A page behind another gateway, reached through Pling's three tools. */
export class RemotePage implements PageLink {
  /** As of the last call. */
  connected = true;

  constructor(
    private readonly gateway: string,
    private readonly token: string,
    private readonly clock: Clock,
    private readonly onRevoked: () => void,
  ) {}

  async describe(input: Record<string, unknown>): Promise<PageResponse> {
    const { text, isError } = await this.callTool('pling_surface_describe', input, notConnected);
    this.connected = !isError;
    if (isError) throw notConnected(`Its gateway says: ${text.slice(0, 500)}`);
    return validate(responseSchema, { ok: true, result: jsonIn(text) }, "the page's description");
  }

  async invoke(invocation: Invocation): Promise<PageResponse> {
    const { capability, input, signal } = invocation;
    // A gateway may hold the call while its person decides, and say nothing until then.
    const answered = this.clock.after(HELD_MS, () => invocation.asks && invocation.onPrompt());
    const deadline = this.clock.elapsed() + PROMPT_TIMEOUT_MS;
    let reply = await this.callTool(
      'pling_surface_invoke',
      { capability, input },
      outcomeUnknown,
      signal,
    ).finally(answered);

    for (;;) {
      const { state, requestId, response, approval } = stateOf(reply);
      if (state === 'done') return answerOf(response);
      if (state === 'pending_approval') invocation.onPrompt(expiryIn(approval));
      else if (state !== 'waiting') throw outcomeUnknown('The gateway no longer knows the request.');
      if (this.clock.elapsed() > deadline) throw outcomeUnknown('Nobody answered in the page.');
      await new Promise<void>((resolve) => this.clock.after(POLL_MS, resolve));
      reply = await this.callTool('pling_surface_approval_status', { requestId }, outcomeUnknown, signal);
    }
  }

  /** Another Reins frees the page. Pling's gateway has no such route, and the page must revoke there. */
  leave(): void {
    const request = { method: 'DELETE', headers: this.authorization(), redirect: 'manual' } as const;
    fetch(`${this.gateway}/mcp`, { ...request, signal: AbortSignal.timeout(5 * SECOND) }).catch(() => {});
  }

  private async callTool(
    name: string,
    args: object,
    failure: (cause: string) => Error,
    signal?: AbortSignal,
  ) {
    const message = {
      jsonrpc: '2.0',
      id: crypto.randomUUID(),
      method: 'tools/call',
      params: { name, arguments: args },
    };
    let reply;
    try {
      signal?.throwIfAborted();
      reply = await untilAborted(postJson(`${this.gateway}/mcp`, message, this.authorization()), signal);
    } catch (error) {
      this.connected = signal?.aborted ?? false;
      const cancellation = {
        jsonrpc: '2.0',
        method: 'notifications/cancelled',
        params: { requestId: message.id },
      };
      if (signal?.aborted)
        postJson(`${this.gateway}/mcp`, cancellation, this.authorization()).catch(() => {});
      throw failure(
        signal?.aborted ? messageOf(error) : `${this.gateway} did not answer (${causeOf(error)}).`,
      );
    }
    if (reply.status === 401) {
      this.onRevoked();
      const ended = 'The page has ended this pairing. A person must pair it again.';
      throw name === 'pling_surface_approval_status' ? failure(ended) : new ReinsError('REVOKED', ended);
    }
    const parsed = replySchema.safeParse(reply.json);
    if (!parsed.success)
      throw failure(`${this.gateway} gave an answer that is not valid (HTTP ${reply.status}).`);
    return { text: parsed.data.result.content[0]?.text ?? '', isError: parsed.data.result.isError };
  }

  private authorization() {
    return { authorization: `Bearer ${this.token}` };
  }
}

function stateOf({ text, isError }: { text: string; isError?: boolean }): z.output<typeof stateSchema> {
  const parsed = stateSchema.safeParse(jsonIn(text));
  if (parsed.success) return parsed.data;
  if (isError) throw new ReinsError('PAGE_ERROR', `The page's gateway refused: ${text.slice(0, 500)}`);
  // Pling's own gateway announces a prompt in prose. The next poll has its details.
  const requestId = /^requestId: (\S+)$/m.exec(text)?.[1];
  if (!requestId) throw outcomeUnknown("The gateway's answer is not valid.");
  return { state: 'waiting', requestId };
}

function answerOf(response: unknown): PageResponse {
  const parsed = responseSchema.safeParse(response);
  if (!parsed.success) throw outcomeUnknown("The page's answer is not valid.");
  if (!parsed.data.ok && NO_REAL_ANSWER.test(parsed.data.error.code))
    throw outcomeUnknown(`The gateway reports ${parsed.data.error.code}.`);
  return parsed.data;
}

function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason as Error);
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

export function causeOf(error: unknown): string {
  return (error instanceof Error && systemCode(error.cause)) || messageOf(error);
}
