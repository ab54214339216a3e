import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import { canonicalHost, isLoopback, isPrivate } from '../../net/hosts';

/** How rules see a request: by its host, its method and its path. */
export function requestPart(written: string, method: string, ownPort: number): Part {
  const url = URL.parse(written);
  const host = url && /^https?:$/.test(url.protocol) && canonicalHost(url.hostname);
  if (!url || !host) throw new ReinsError('INVALID_PARAMS', 'url must be a full http or https URL.');
  if (isLoopback(host) && Number(url.port) === ownPort)
    throw new ReinsError('PROTECTED_PATH', `Port ${ownPort} is Reins' own, which no agent may use.`);
  return {
    action: 'http/request',
    kind: 'other',
    fields: { host: [host], method: [method], path: [url.pathname] },
    suggest: { host, method },
    mustName: isPrivate(host)
      ? { field: 'host', reason: `${host} is on this machine or a private network.` }
      : undefined,
  };
}
