import { DEFAULT_REINS_URL, LOCAL_SESSIONS_PATH, type Offer } from '../shared/surface/protocol.js';
import { Refusal } from './errors.js';
import { type Input, isObject, misfit, type Schema } from './schema.js';
import type { PageOptions } from './types.js';

const STORAGE_KEY = 'reins-page';
const TIMEOUT_MS = 60_000;
/** Chromium's permission for reaching loopback from a public page, by its newer and its older name. */
const LOCAL_ACCESS = ['loopback-network', 'local-network-access'];

const text = { type: 'string', minLength: 1 } as const;
const SESSION = {
  type: 'object',
  properties: {
    token: text,
    surfaceUrl: text,
    pairingUrl: text,
    agentSessionsUrl: text,
    expiresAt: { type: 'number' },
  },
  required: ['token', 'surfaceUrl', 'pairingUrl', 'agentSessionsUrl', 'expiresAt'],
} as const;
const PAIRING = {
  type: 'object',
  properties: { code: text, expiresAt: { type: 'number' } },
  required: ['code', 'expiresAt'],
} as const;

export type Session = Input<typeof SESSION>;

function check<S extends Schema>(value: unknown, schema: S, name: string): asserts value is Input<S> {
  const problem = misfit(value, schema, name);
  if (problem) throw new Error(`The answer cannot be used: ${problem}.`);
}

/** A browser reports a blocked request and a closed port alike, so only the permission tells them apart. */
export async function whyUnreachable(url: string): Promise<string> {
  const { host, hostname } = new URL(url);
  if (!/^(127\.|localhost$|\[::1\]$)/.test(hostname)) return `The gateway at ${host} does not answer.`;
  const answers = await Promise.allSettled(
    LOCAL_ACCESS.map(async (name) => navigator.permissions.query({ name: name as PermissionName })),
  );
  return answers.find((answer) => answer.status === 'fulfilled')?.value.state === 'denied'
    ? 'Your browser keeps this site from reaching Reins. Open the site settings beside the address, allow local network access, and try again.'
    : `Reins does not answer at ${host}. Start Reins on this computer, and allow local network access if your browser asks.`;
}

async function post(url: string, body: object): Promise<unknown> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    credentials: 'omit',
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(async () => {
    throw new Error(await whyUnreachable(url));
  });
  const answer: unknown = await response.json().catch(() => {});
  if (response.ok) return answer;
  const { code, message } = isObject(answer) && isObject(answer.error) ? answer.error : {};
  throw new Refusal(
    String(code),
    typeof message === 'string' ? message : `The gateway answered ${response.status}.`,
  );
}

export async function requestSession(options: PageOptions, offers: Offer[]): Promise<Session> {
  const { reinsUrl = DEFAULT_REINS_URL, title = document.title } = options;
  const issued = await (options.session?.() ??
    post(new URL(LOCAL_SESSIONS_PATH, reinsUrl).href, { offers, title }));
  const session = isObject(issued) ? { token: issued.pageToken, ...issued } : issued;
  check(session, SESSION, 'session');
  return session;
}

export async function requestCode({ pairingUrl, token }: Session) {
  const pairing = await post(pairingUrl, { pageToken: token });
  check(pairing, PAIRING, 'pairing');
  return { code: pairing.code, expiresAt: pairing.expiresAt };
}

export async function revokeAgent({ agentSessionsUrl, token }: Session, agentSessionId: string) {
  await post(`${agentSessionsUrl}/revoke`, { pageToken: token, agentSessionId });
}

const ownerOf = ({ user, reinsUrl, session }: PageOptions) => JSON.stringify([user, reinsUrl, !session]);

/**
 * The tab keeps one session. Where storage is blocked or full, a pairing lasts until the next reload.
 * A copy of a tab gets a copy of its storage, so the session is marked as held while its document is showing.
 */
export function keepSession(options: PageOptions, session: Session | undefined, held = true): void {
  const kept = { ...session, owner: ownerOf(options), heldBy: held ? performance.timeOrigin : undefined };
  try {
    if (session) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
    else sessionStorage.removeItem(STORAGE_KEY);
  } catch {
    return;
  }
}

export function keptSession(options: PageOptions): Session | undefined {
  try {
    const kept: unknown = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '');
    if (isObject(kept) && kept.owner === ownerOf(options)) {
      const { heldBy = performance.timeOrigin } = kept;
      // A browser that discards a tab to save memory gives its document no chance to let go.
      const discarded = 'wasDiscarded' in document && document.wasDiscarded;
      check(kept, SESSION, 'session');
      return heldBy === performance.timeOrigin || discarded ? kept : undefined;
    }
  } catch {
    // Nothing usable is kept.
  }
  keepSession(options, undefined);
}
