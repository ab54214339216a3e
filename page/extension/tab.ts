import { type HostMessage, NATIVE_HOST, type TabRequest } from '../../shared/surface/extension.js';
import {
  BRIDGE,
  type Offer,
  PAGE_ACTION_CAPABILITIES as IDS,
  SURFACE,
  type SurfaceRequest,
} from '../../shared/surface/protocol.js';
import { messageOf } from '../errors.js';
import type { TabView, ToContent } from './messages.js';

const NOT_REGISTERED =
  'This browser cannot start Reins’ helper. Run “reins connect chrome” in a terminal, then try again.';
/** With these alone the agent was given no way to read, so the names of elements are kept from it too. */
const BLIND: string[] = [IDS['dom/element/click'], IDS['dom/element/fill']];

export const accessTo = (origin: string) => ({ origins: [`${origin}/*`] });

/** One tab's pairing with one origin, from the moment that its popup opens. It carries messages and decides nothing. */
export class Tab {
  view: TabView;
  /** While it is open, the browser keeps this worker alive. */
  private readonly host = chrome.runtime.connectNative(NATIVE_HOST);
  private token?: string;
  /** The requests that have not reached the page yet, and can still be withdrawn. */
  private readonly unsent = new Set<string>();

  constructor(
    readonly id: number,
    origin: string,
    private readonly title: string,
    private readonly onChange: (tab: Tab) => void,
  ) {
    this.view = { phase: 'choosing', origin };
    this.host.onMessage.addListener((message: HostMessage) => this.receive(message));
    this.host.onDisconnect.addListener(() =>
      this.end(`${NOT_REGISTERED} (${chrome.runtime.lastError?.message})`),
    );
    this.tell<Offer[]>({ type: 'offers', origin }).then(
      (offers) => this.update({ offers }),
      (error: unknown) => this.end(`The browser keeps extensions out of this page. (${messageOf(error)})`),
    );
  }

  async pair(agentId: string, scope: string[]): Promise<void> {
    const { phase, origin, offers: all = [] } = this.view;
    if (phase !== 'choosing') return;
    this.update({ phase: 'asking' });
    if (!(await chrome.permissions.request(accessTo(origin))))
      return this.end('Without access to this site, the tab cannot be paired.');
    if (!this.view.reachesReins) return this.end('Reins has stopped. Start it, then pair the tab again.');
    const offers = all.filter(({ id }) => scope.includes(id));
    const readsContent = scope.some((id) => !BLIND.includes(id));
    this.send({
      type: 'pair',
      origin,
      title: this.title,
      offers,
      agentId,
      readsContent,
    } satisfies TabRequest);
  }

  /** Reins takes the end of the connection as the end of the pairing. */
  end(problem?: string): void {
    if (this.view.phase === 'ended') return;
    const wasShown = this.token !== undefined;
    this.host.disconnect();
    this.unsent.clear();
    if (wasShown)
      chrome.tabs.sendMessage<ToContent>(this.id, { type: 'show', origin: this.view.origin }).catch(() => {});
    this.update({ phase: 'ended', agent: undefined, problem });
  }

  /** Call it after the tab has navigated. The browser gives no address for a site that the extension has no access to. */
  async follow(): Promise<void> {
    const { url = '' } = await chrome.tabs.get(this.id);
    const { phase, origin, agent } = this.view;
    const suspended = URL.parse(url)?.origin !== origin;
    if (phase !== 'paired')
      return suspended ? this.end('The tab left the site before it was paired.') : undefined;
    if (agent) this.send({ type: 'suspended', suspended });
    this.update({ suspended });
    if (!suspended && agent)
      await this.tell({ type: 'show', origin, agent }, () => this.view.phase === 'paired');
  }

  private receive(message: HostMessage): void {
    switch (message.type) {
      case 'ready':
        this.update({ reachesReins: true, agents: message.agents });
        return this.attach();
      case 'down':
        this.unsent.clear();
        if (this.view.phase === 'asking')
          return this.end('Reins stopped before you answered. Pair the tab again.');
        return this.update({ reachesReins: false });
      case 'paired':
        this.token = message.token;
        this.update({ phase: 'paired' });
        return this.attach();
      case 'agent_session':
        if (message.action === 'closed') return this.end('The pairing has ended.');
        this.update({ agent: message.session });
        return void this.follow().catch(() => {});
      case 'request':
        return void this.answer(message.request);
      case 'cancel':
        return void this.unsent.delete(message.requestId);
      case 'closed':
        return this.end(message.reason);
      case 'hello_ack':
    }
  }

  private attach(): void {
    const { token, view } = this;
    if (token === undefined) return;
    this.send({ type: 'attach', origin: view.origin, token } satisfies TabRequest);
    this.send({ type: 'hello', protocol: BRIDGE });
  }

  private async answer(request: SurfaceRequest): Promise<void> {
    const { id } = request;
    const { origin, agent } = this.view;
    const fail = (code: string, message: string) => ({
      type: 'response',
      requestId: id,
      response: { protocol: SURFACE, id, ok: false, error: { code, message } },
    });
    let failure = fail('PAGE_NOT_CONNECTED', 'The tab is loading, or has left the site. Nothing was done.');
    this.unsent.add(id);
    const answer = await this.tell<object | undefined>({ type: 'request', origin, request, agent }, () => {
      const wanted = this.unsent.has(id);
      if (!wanted) failure = fail('CANCELLED', 'The request was cancelled before it ran.');
      else if (request.method === 'invoke')
        failure = fail(
          'OUTCOME_UNKNOWN',
          'The page went away before it answered. Look at it before repeating this.',
        );
      return wanted;
    }).catch(() => undefined);
    this.unsent.delete(id);
    this.send(answer ?? failure);
  }

  /** Injecting waits for a page that is loading or busy, so `isStillWanted` is asked after it. */
  private async tell<Answer>(message: ToContent, isStillWanted = () => true): Promise<Answer | undefined> {
    const { url = '' } = await chrome.tabs.get(this.id);
    if (URL.parse(url)?.origin !== message.origin) return undefined;
    const [frame] = await chrome.scripting.executeScript({
      target: { tabId: this.id },
      files: ['content.js'],
    });
    if (!frame || !isStillWanted()) return undefined;
    return chrome.tabs.sendMessage<ToContent, Answer>(this.id, message, { documentId: frame.documentId });
  }

  private send(message: object): void {
    if (this.view.phase !== 'ended') this.host.postMessage(message);
  }

  private update(change: Partial<TabView>): void {
    this.view = { ...this.view, ...change };
    this.onChange(this);
  }
}
