import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import { canonicalHost, isLoopback, isPrivate } from '../../base/net/hosts';

export interface Destination {
  url: URL;
  host: string;
  port: number;
}

export function destinationOf(written: string): Destination {
  const url = URL.parse(written);
  const host = url && /^https?:$/.test(url.protocol) && canonicalHost(url.hostname);
  if (!url || !host) throw new ReinsError('INVALID_PARAMS', 'url must be a full http or https URL.');
  if (url.username || url.password)
    throw new ReinsError(
      'INVALID_PARAMS',
      'url has userinfo. The user can store a credential in Reins instead.',
    );
  return { url, host, port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

export function assertNotOurs(host: string, port: number, ownPort: number): void {
  if (isLoopback(host) && port === ownPort)
    throw new ReinsError('PROTECTED_PATH', `Port ${port} is Reins' own, which no agent may use.`);
}

/** How rules see a request. */
export function requestPart({ url, host, port }: Destination, method: string, ownPort: number): Part {
  assertNotOurs(host, port, ownPort);
  const decoded = url.pathname.replace(/%[2-7][0-9a-f]/gi, decodeURIComponent).replace(/[/\\]+/g, '/');
  const path = new URL(`http://host${decoded.replace(/;[^/]*/g, '').replace(/[?#]/g, encodeURIComponent)}`)
    .pathname;
  // Servers disagree on what an encoded slash or a `;` means, so such a path can match a `deny` but no `allow`.
  const ambiguous = /%2f|%5c|%25|;/i.test(url.pathname);
  const part: Part = {
    action: 'http/request',
    kind: 'other',
    fields: { host: [host], port: [String(port)], method: [method], path: ambiguous ? [] : [path] },
    aliases: { path: [url.pathname, decoded, path] },
    suggest: { host, method },
  };
  if (!isPrivate(host)) return part;
  const mustName = { field: 'host', reason: `${host} is on this machine or a private network.` };
  return { ...part, mustName, suggest: { host, port: String(port), method } };
}
