import type { Clock } from '../../../../shared/clock';
import type { Person } from '../../../../shared/trace';
import type { Redactor } from '../../../core/secrets/redactor';
import type { Vault } from '../../../core/secrets/vault';
import type { Agents } from '../../../core/sessions/agents';
import type { Trail } from '../../../core/trail/trail';
import type { State } from '../../../storage/state';
import { areAlike, type Binding, Bindings, pageSessionIdOf } from './bindings';
import type { PageLink } from './page-link';
import { PageSessions } from './page-sessions';
import { PageSockets } from './page-sockets';
import { PairingClient } from './pairing-client';
import { PairingCodes } from './pairing-codes';
import { Pairings } from './pairings';
import { readTenants, Tenants } from './tenants';

interface Services {
  state: State;
  trail: Trail;
  vault: Vault;
  redactor: Redactor;
  agents: Agents;
  clock: Clock;
  env: NodeJS.ProcessEnv;
}

export type Pages = ReturnType<typeof openPages>;

/** The embedded gateway and the pairing client, which share one list of bindings. */
export function openPages(services: Services, tenantsFile: string | undefined, onChange: () => void) {
  const { state, trail, vault, redactor, agents, clock, env } = services;
  const tenants = new Tenants(
    tenantsFile === undefined ? undefined : readTenants(tenantsFile),
    state.cell('tenants'),
    state.cell('gateway-admin-hash'),
    vault,
    env,
    trail,
  );
  const bindings = new Bindings(state.collection('binding'), agents, trail, clock, onChange);
  const pageSessions = new PageSessions(state.collection('page-session'), tenants, trail, clock);
  const sockets = new PageSockets(pageSessions, bindings, trail, clock, onChange);
  const codes = new PairingCodes(clock, redactor);
  const pairings = new Pairings({ tenants, pageSessions, sockets, codes, bindings, agents, clock });
  const client = new PairingClient(bindings, vault, clock);
  pageSessions.prune();

  const linkOf = (binding: Binding): PageLink | undefined =>
    client.pageOf(binding) ?? sockets.of(pageSessionIdOf(binding));
  /** Behind another gateway, this is as of the last call. */
  const isConnected = (binding: Binding) =>
    client.pageOf(binding)?.connected ?? linkOf(binding) !== undefined;

  return {
    ...{ tenants, bindings, pageSessions, sockets, pairings, client, linkOf, isConnected },
    /** A page that is paired anew, after a reload or in a new tab, takes the place of the one that has gone. */
    async retireEarlier(binding: Binding, by: Person) {
      for (const earlier of bindings.all()) {
        if (earlier.id === binding.id || !areAlike(earlier, binding)) continue;
        // Another gateway tells whether its page is there only when it is asked for something.
        await client
          .pageOf(earlier)
          ?.describe({})
          .catch(() => {});
        if (!isConnected(earlier)) bindings.end(earlier, 'revoked', by);
      }
    },
    close() {
      pageSessions.close();
      bindings.close();
    },
  };
}
