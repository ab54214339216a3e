import type { BindingView, pageMethods } from '../../../shared/console/pages';
import { ReinsError } from '../../../shared/errors';
import { HOUR } from '../../../shared/limits';
import type { Handlers } from '../../core/console/handlers';
import type { Needs } from '../services';
import { type Binding, pageSessionIdOf } from './gateway/bindings';
import type { Pages } from './gateway/pages';
import { EXTENSION_TENANT } from './gateway/tenants';
import { PairedPage } from './paired-page';

export function pageHandlers(
  { agents, http, changes }: Needs<'agents' | 'http' | 'changes'>,
  pages: Pages,
): Handlers<typeof pageMethods> {
  const { bindings, pairings, client, tenants } = pages;

  const viewOf = (binding: Binding): BindingView => {
    const { id, agentId, title, origin, userId: user, scope, readsContent, expiresAt, via } = binding;
    const connected = pages.isConnected(binding);
    const agent = agents.get(agentId).name;
    return {
      id,
      agentId,
      agent,
      title,
      origin,
      user,
      scope,
      readsContent,
      expiresAt,
      connected,
      suspended: pages.sockets.of(pageSessionIdOf(binding))?.suspended ?? false,
      via: 'gateway' in via ? 'remote' : via.tenantId === EXTENSION_TENANT ? 'extension' : 'embedded',
    };
  };
  const isOurs = (url: string) =>
    new RegExp(`^http://(127\\.0\\.0\\.1|localhost):${http.port}(/mcp)?/?$`).test(url);

  return {
    bindings: () => bindings.all().map(viewOf),
    previewPairing: ({ code }) => pairings.preview(code),
    async pairPage({ gateway, code, agentId, scope, readsContent, hours }, by) {
      const agent = agents.get(agentId);
      if (agent.guest)
        throw new ReinsError('PAIRING_FAILED', 'A guest has the page that it claimed, and no other.');
      const terms = { scope, readsContent, ttlMs: Math.ceil(hours * HOUR) };
      const binding =
        gateway === undefined || isOurs(gateway)
          ? pairings.pair(code, agent, terms, by)
          : await client.pair(gateway, code, agent, terms, by);
      await pages.retireEarlier(binding, by);
      return { id: binding.id };
    },
    bindingOffers: ({ id }) => new PairedPage(pages, bindings.get(id)).offers(),
    narrowBinding: ({ id, scope }, by) => bindings.narrow(bindings.get(id), scope, by),
    revokeBinding: ({ id }, by) => bindings.end(bindings.get(id), 'revoked', by),

    gateway: () => ({
      baseUrl: http.baseUrl,
      fromCommandLine: tenants.fromCommandLine !== undefined,
      hasAdminToken: tenants.hasAdminToken,
      tenants: tenants.all.map(({ id, displayName, origins }) => ({ id, displayName, origins })),
    }),
    async configureGateway(input, by) {
      await tenants.configure(input.tenants, input.adminToken, by);
      pages.pageSessions.prune();
      changes.announce('pages');
    },
  };
}
