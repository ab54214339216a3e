// The page client, run in a tab by the extension. The page's own scripts cannot see or call it.
import type { AgentSession } from '../../shared/surface/protocol.js';
import { Capabilities } from '../capabilities.js';
import { ActionError } from '../errors.js';
import { Surface } from '../surface.js';
import { type reachTools, toolDeclarer } from '../webmcp.js';
import { Widget } from '../widget.js';
import { domActions } from './dom/actions.js';
import { watchPasswords } from './dom/controls.js';
import type { FromContent, ToContent } from './messages.js';

const tellWorker = <Answer>(message: FromContent) => chrome.runtime.sendMessage<FromContent, Answer>(message);

function start(): void {
  watchPasswords();
  const capabilities = new Capabilities();
  const dom = domActions();
  capabilities.add(...dom);
  // A polyfill's tools exist only among the page's own scripts, which only the worker can reach.
  const reach: typeof reachTools = (call) => tellWorker({ type: 'tools', call });
  const tools = toolDeclarer(capabilities, reach);
  // Reins does all the asking, so this is reached only for a tool that it has not seen as destructive.
  const surface = new Surface({ approvals: 'reins' }, capabilities, () => {
    throw new ActionError('APPROVAL_STALE', 'The page has changed since the request was judged.');
  });

  let widget: Widget | undefined;
  const show = (agent?: AgentSession) => {
    widget?.host.remove();
    widget = agent && new Widget();
    if (agent) widget?.showAgent(agent, () => tellWorker({ type: 'revoke' }));
  };
  // A document can come back from the history after its pairing has ended.
  addEventListener('pagehide', () => show());

  async function answer(message: ToContent): Promise<unknown> {
    if (message.type === 'show') return show(message.agent);
    // The page's text and controls stay within reach even if its tools are broken.
    await tools.refresh().catch(() => {});
    if (message.type === 'offers') {
      const all = capabilities.offers();
      const declared = all.filter(({ id }) => !dom.some((action) => action.id === id));
      return declared.length > 0 ? declared : all;
    }
    const { request, agent } = message;
    let last: object | undefined;
    await surface.answer(request.id, request, { agent, gatewayAsks: true, send: (sent) => (last = sent) });
    return last;
  }

  chrome.runtime.onMessage.addListener((message: ToContent, _, reply) => {
    if (message.origin !== location.origin) return false;
    void answer(message).then(reply);
    return true;
  });
}

// The worker injects this before each message, so that no document is ever without it.
if (!Object.hasOwn(globalThis, 'reinsStarted')) {
  Object.assign(globalThis, { reinsStarted: true });
  start();
}
