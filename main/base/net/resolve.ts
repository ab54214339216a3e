import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { isLoopback, isPrivate } from './hosts';

/**
 * Looks a host up once, and gives the options with which a socket reaches those addresses and no others.
 * `permit` is asked about each address that is nearer to home than the host's name let on.
 */
export async function pinnedTo(
  host: string,
  permit: (address: string) => Promise<void>,
): Promise<{ lookup: LookupFunction; autoSelectFamily: true }> {
  const addresses = await lookup(host, { all: true });
  for (const { address } of addresses) {
    if (isLoopback(address) ? !isLoopback(host) : isPrivate(address) && !isPrivate(host))
      await permit(address);
  }
  return { autoSelectFamily: true, lookup: (_name, _options, found) => found(null, addresses) };
}
