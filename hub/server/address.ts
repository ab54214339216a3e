import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { ReinsError } from '../../shared/errors';
import type { HubOptions } from '../options';

const LOOPBACK = /^(127(\.\d+){3}|::1|localhost)$/i;

const refusal = (message: string) => new ReinsError('INVALID_PARAMS', message);

/** The origin that `--url` names, if it is given. It throws unless passkeys can be used there, safely. */
export function publicOrigin({ url, host }: Pick<HubOptions, 'url' | 'host'>): string | undefined {
  const parsed = url === undefined ? undefined : URL.parse(url);
  if (parsed === null || (parsed && !/^https?:$/.test(parsed.protocol)))
    throw refusal('--url must be an address such as https://hub.example.com.');
  if (host !== undefined && !LOOPBACK.test(host) && parsed?.protocol !== 'https:') {
    throw refusal(
      `Other machines can reach ${host}, so the hub needs TLS. Put a reverse proxy before it, and give its https address as --url.`,
    );
  }
  if (!parsed) return undefined;
  const { origin, href, hostname, protocol } = parsed;
  if (href !== `${origin}/`)
    throw refusal(`A hub needs a host name of its own, so --url must be only ${origin}.`);
  if (isIP(hostname.replace(/^\[|\]$/g, '')))
    throw refusal('Passkeys cannot be used on an IP address, so --url needs a host name, such as localhost.');
  if (protocol === 'http:' && hostname !== 'localhost')
    throw refusal('Passkeys need https anywhere but on localhost, so --url must begin with https://.');
  return origin;
}

/** Where a request came from. Each proxy adds its own caller to `X-Forwarded-For`; what stands before those, anyone can write. */
export function callerOf({ headers, socket }: IncomingMessage, proxies: number): string {
  const forwarded = String(headers['x-forwarded-for'] ?? '').split(',');
  const told = proxies > 0 ? forwarded.at(-proxies)?.trim() : undefined;
  return told && isIP(told) ? told : (socket.remoteAddress ?? '');
}
