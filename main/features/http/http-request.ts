import { isUtf8 } from 'node:buffer';
import type { Params } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError, toReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { formatBytes, KiB, LIMITS, SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { VERSION } from '../../../shared/version';
import { pinnedTo } from '../../base/net/resolve';
import { type Executor, type Outcome, outcomeOfChild, type Run } from '../../core/gate/executor';
import { allowsByName } from '../../core/policy/decide';
import { assertNotOurs, destinationOf, requestPart } from '../../core/policy/request-part';
import type { Masker } from '../../core/secrets/redactor';
import { coverEnd } from '../../core/secrets/span';
import type { Origins } from './origins';
import { type Reply, send, unreachable } from './send';

type Request = Params<'http/request'>;

const DEFAULTS = { timeoutS: 30, redirects: 5 };
const IDEMPOTENT = new Set(['GET', 'HEAD', 'PUT', 'DELETE', 'OPTIONS']);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** With these, a request could be something other than what the rules saw. */
const RESERVED_HEADERS =
  /^(host|content-length|transfer-encoding|connection|upgrade|expect|proxy-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/;
/** Any other header might be a key, and does not follow the request to another origin. */
const PORTABLE_HEADERS = /^(accept(-.*)?|content-type|user-agent|range)$/;
const LONGEST_KEPT_BODY = 64 * KiB;

interface Services {
  origins: Origins;
  clock: Clock;
  ownPort: () => number;
}

export const httpRequest =
  ({ origins, clock, ownPort }: Services): Executor<'http/request'> =>
  (request, context) => {
    const {
      method = 'GET',
      body,
      timeout_s = DEFAULTS.timeoutS,
      max_redirects = DEFAULTS.redirects,
    } = request;
    const destination = destinationOf(request.url);
    const { url, host, port } = destination;
    const part = requestPart(destination, method, ownPort());
    const headers = headersOf(request);
    const credential = origins.credentialFor(url.origin, request.credential);
    const fallback = IDEMPOTENT.has(method) ? origins.fallbackOf(url.origin) : undefined;

    /** Another origin is another request, and is judged like any. */
    const elsewhere = (to: URL, changes: Partial<Request> = {}): Outcome => {
      if (to.origin !== url.origin) origins.assertCarriesNoKey(url.origin, to);
      const portable = Object.fromEntries(
        Object.entries(headers).filter(([name]) => PORTABLE_HEADERS.test(name)),
      );
      const next = {
        ...request,
        ...(to.origin !== url.origin && { headers: portable, credential: undefined }),
        url: to.href,
        ...changes,
      };
      return {
        followUp: async (invoke) => outcomeOfChild(await invoke(createIntent('http/request', next))),
      };
    };

    async function exchange({ invoke, signal }: Run): Promise<Reply> {
      const pinned = await pinnedTo(host, async (address) => {
        assertNotOurs(address, port, ownPort());
        if (allowsByName(context.policy, part, 'host')) return;
        const { error } = outcomeOfChild(await invoke(createIntent('http/connect', { host: address, port })));
        if (error) throw error;
      }).catch((error: unknown) =>
        Promise.reject(error instanceof ReinsError ? error : unreachable(url, error)),
      );
      const all = {
        'user-agent': `Reins/${VERSION}`,
        ...headers,
        ...(credential && origins.headerOf(credential)),
      };
      return send({ url, method, headers: all, body, timeoutMs: timeout_s * SECOND }, pinned, clock, signal);
    }

    async function run(run: Run): Promise<Outcome> {
      const spare = fallback === undefined ? undefined : new URL(`${fallback}${url.pathname}${url.search}`);
      if (spare && origins.isResting(url.origin)) return elsewhere(spare);
      const began = clock.elapsed();
      const reply = await exchange(run).catch(toReinsError);
      const failed =
        reply instanceof ReinsError ? ['TIMEOUT', 'NETWORK_ERROR'].includes(reply.code) : reply.status >= 500;
      origins.observe(url.origin, clock.elapsed() - began, failed);
      if (spare && failed) return elsewhere(spare);
      if (reply instanceof ReinsError) throw reply;

      const location =
        REDIRECTS.has(reply.status) &&
        max_redirects > 0 &&
        reply.headers.location &&
        URL.parse(reply.headers.location, url);
      if (!location) return outcomeOf(url, reply, run.mask);
      run.step('redirected', location.href);
      const becomesGet =
        method !== 'HEAD' && (reply.status === 303 || (method === 'POST' && reply.status < 303));
      return elsewhere(location, {
        max_redirects: max_redirects - 1,
        ...(becomesGet && { method: 'GET', body: undefined }),
      });
    }

    return {
      summary: `send ${method} ${url.href}`,
      parts: [part],
      scope: url.origin,
      effect: method === 'GET' || method === 'HEAD' ? 'read' : 'write',
      pool: 'http',
      prepare: () => ({
        preview(): Block[] {
          const rows: [string, string][] = [['Request', `${method} ${url.href}`], ...Object.entries(headers)];
          if (credential) rows.push(['With your credential', credential.id]);
          return [
            { kind: 'facts', rows },
            ...(body === undefined ? [] : [{ kind: 'code', label: 'Body', text: body } as const]),
          ];
        },
        basis: { state: JSON.stringify(credential ?? null) },
        run,
      }),
    };
  };

function headersOf({ headers = {} }: Request): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const [reserved] = entries.find(([name]) => RESERVED_HEADERS.test(name)) ?? [];
  if (reserved) throw new ReinsError('INVALID_PARAMS', `The header ${reserved} cannot be set.`);
  // A compressed body could not be searched for secrets.
  return Object.fromEntries(entries.filter(([name]) => name !== 'accept-encoding'));
}

async function outcomeOf(
  url: URL,
  { status, headers, bytes, truncated }: Reply,
  mask: Masker,
): Promise<Outcome> {
  const raw = bytes.toString();
  const text = await mask.all(raw);
  // The cut may have fallen inside a character.
  const binary = !isUtf8(bytes) && (!truncated || raw.slice(0, -1).includes('\uFFFD'));
  if (binary && text !== raw)
    throw new ReinsError('SENSITIVE_CONTENT', 'The response holds a secret, which base64 would not hide.');
  const body = truncated ? coverEnd(text, mask.halfSecretIn(raw)) : text;
  // A session's cookie is as good as the credential that earned it.
  const { 'set-cookie': cookies, ...shown } = headers;
  return {
    data: {
      url: url.href,
      http_status: status,
      headers: shown,
      ...(binary ? { body: bytes.toString('base64'), encoding: 'base64' } : { body }),
    },
    output: [
      {
        kind: 'code',
        label: `HTTP ${status}, ${formatBytes(bytes.length)}`,
        text: binary ? '(binary)' : text.slice(0, LONGEST_KEPT_BODY),
      },
    ],
    error: truncated
      ? new ReinsError(
          'OUTPUT_LIMIT',
          `The body was cut at ${formatBytes(LIMITS.outputBytes)}. Ask for a range, or for less.`,
        )
      : undefined,
  };
}
