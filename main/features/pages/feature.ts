import { servePageClient } from '../../base/net/assets';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { type Ask, BrowserTabs } from './browser-tabs';
import { describePage } from './describe-page';
import { gatewayRoutes } from './gateway/gateway-routes';
import { openPages } from './gateway/pages';
import { invokeCapability, pageAction } from './invoke-capability';
import { pageHandlers } from './methods';
import { noteLateAnswer } from './page-prompt';

export interface PagesFeature extends Feature {
  /** How many pages an agent is paired with. */
  countOf: (agentId: string) => number;
  /** The browser extension's way in, on the local socket. */
  tabConversation: BrowserTabs['conversation'];
}

/** Web pages that are paired with an agent. `tenantsFile` is the path of Pling's tenants file. */
export function startPages(
  needs: Needs<
    | 'host'
    | 'env'
    | 'clock'
    | 'http'
    | 'state'
    | 'trail'
    | 'vault'
    | 'redactor'
    | 'agents'
    | 'failures'
    | 'changes'
    | 'alerts'
  >,
  tenantsFile: string | undefined,
  ask: Ask,
): PagesFeature {
  const { host, http, clock, failures, changes } = needs;
  const pages = openPages(needs, tenantsFile, changes.notifier('pages', 'tools'));
  pages.sockets.events.on('answeredLate', (...late) => noteLateAnswer(needs, ...late));
  const countOf = (agentId: string) => pages.bindings.of(agentId).length;
  return {
    countOf,
    tabConversation: new BrowserTabs(needs, pages, ask).conversation,
    actions: {
      'surface/describe': { reins: describePage(pages) },
      'surface/invoke': { reins: invokeCapability(pages, needs) },
      'dom/element/click': { reins: pageAction(pages, needs, 'dom/element/click') },
      'dom/element/fill': { reins: pageAction(pages, needs, 'dom/element/fill') },
      'dom/element/outline': { reins: pageAction(pages, needs, 'dom/element/outline') },
      'dom/element/style': { reins: pageAction(pages, needs, 'dom/element/style') },
      'dom/element/text': { reins: pageAction(pages, needs, 'dom/element/text') },
      'storage/local/get': { reins: pageAction(pages, needs, 'storage/local/get') },
      'storage/local/set': { reins: pageAction(pages, needs, 'storage/local/set') },
    },
    offers: ({ agent }) => countOf(agent.id) > 0,
    methods: pageHandlers(needs, pages),
    open() {
      http.routes.route(
        '/',
        gatewayRoutes({ ...pages, failures, clock, notify: (notice) => host.notify(notice) }),
      );
      http.routes.get('/reins-page.js', () => servePageClient(host.buildFolder, http.baseUrl));
      http.onUpgrade(pages.sockets);
    },
    close: () => pages.close(),
  };
}
