import { ReinsError } from '../../../../shared/errors';
import type { Part } from '../../../../shared/part';
import { canonicalHost, isLoopback, isPrivate } from '../../../base/net/hosts';
import type { Executor } from '../../../core/gate/executor';
import { assertNotOurs } from '../../../core/policy/request-part';
import { registryOffer } from '../registries';

/** A session reaches its own servers without asking, so a card is never about one of them. */
const WHOSE: [string, string] = ['Reaches', 'A service on this machine that this session did not start'];

/** Only a question: the command's proxy sends it through the gate, and connects if the answer is `ok`. */
export const connect =
  (ownPort: () => number): Executor<'http/connect'> =>
  ({ host: written, port }) => {
    const host = canonicalHost(written);
    if (!host) throw new ReinsError('INVALID_PARAMS', `${written} is not a host name or an address.`);
    assertNotOurs(host, port, ownPort());
    const part: Part = {
      action: 'http/connect',
      kind: 'other',
      fields: { host: [host], port: [String(port)] },
      suggest: { host },
    };
    if (isPrivate(host)) {
      part.mustName = { field: 'host', reason: `${host} is on this machine or a private network.` };
      part.suggest = { host, port: String(port) };
    }
    return {
      summary: `connect to ${host}, port ${port}`,
      parts: [part],
      prepare: () => ({
        preview: () => [
          {
            kind: 'facts',
            rows: [
              ['Host', host],
              ['Port', String(port)],
              ...(isLoopback(host) ? [WHOSE] : []),
              [
                'Covers',
                `${isPrivate(host) ? 'This port' : 'Any port of this host'}, until the command ends`,
              ],
            ],
          },
        ],
        lasting: registryOffer(host),
        run: () => ({ data: { host, port } }),
      }),
    };
  };
