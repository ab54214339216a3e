import type { Socket } from 'node:net';
import { z } from 'zod';
import { clip } from '../../../shared/clip';
import { messageOf, ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import type { HostMessage } from '../../../shared/surface/extension';
import { CAPABILITY_EFFECTS } from '../../../shared/surface/protocol';
import type { Decision } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import type { Question } from '../../core/approvals/open-card';
import type { Needs } from '../services';
import { pageSessionIdOf } from './gateway/bindings';
import { type Channel, GOING_AWAY } from './gateway/channel';
import type { Pages } from './gateway/pages';
import { EXTENSION_TENANT } from './gateway/tenants';

/** Puts a card before a person. It can ask, and cannot answer (G1). */
export type Ask = (question: Question) => Promise<{ decision: Decision }>;

const origin = z
  .url({ protocol: /^https?$/ })
  .max(300)
  .transform((url) => new URL(url).origin);
const clipped = (most: number) => z.string().transform((text) => clip(text, most));
const offer = z.object({
  id: z.string().regex(/^[\w.-]{1,128}$/),
  description: clipped(300).optional(),
  effect: z.enum(CAPABILITY_EFFECTS),
});
const pairSchema = z.object({
  type: z.literal('pair'),
  origin,
  title: clipped(100),
  offers: z.array(offer).min(1).max(256),
  agentId: z.string(),
  readsContent: z.boolean(),
});
const requestSchema = z.discriminatedUnion('type', [
  pairSchema,
  z.object({ type: z.literal('attach'), origin, token: z.string().max(200) }),
]);
type PairRequest = z.output<typeof pairSchema>;

/** The browser extension's tabs. Once a person has confirmed one, it is a page like any other. */
export class BrowserTabs {
  constructor(
    private readonly needs: Needs<'agents' | 'redactor'>,
    private readonly pages: Pages,
    private readonly ask: Ask,
  ) {
    // A tab's session is made for one pairing.
    pages.bindings.events.on('closed', (binding) => this.endSession(pageSessionIdOf(binding)));
  }

  /** Takes over one tab's connection on the local socket, and gives what receives its messages. */
  readonly conversation = (socket: Socket): ((message: unknown) => void) => {
    const send = (message: object) => void (socket.writable && socket.write(`${JSON.stringify(message)}\n`));
    const tell: (message: HostMessage) => void = send;
    const close = (reason: string) => {
      tell({ type: 'closed', reason });
      socket.end();
    };
    const gone = new AbortController();
    let sessionId: string | undefined;
    let toPage: ((message: unknown) => void) | undefined;
    socket.on('close', () => gone.abort(new ReinsError('CANCELLED', 'The tab no longer asks to be paired.')));
    // Only the browser's side ends the stream. When Reins stops it destroys it, and the pairing lasts.
    socket.on('end', () => {
      try {
        if (!socket.writableEnded) this.endSession(sessionId);
      } catch {
        // With the tab gone, a pairing that could not be ended reaches nothing, and it expires.
      }
    });
    const channel: Channel = {
      get open() {
        return socket.writable;
      },
      send,
      close: (code) => (code === GOING_AWAY ? socket.destroy() : close('The pairing has ended.')),
      onMessage: (listener) => (toPage = listener),
      onClose: (listener) => socket.on('close', listener),
    };

    const begin = async (message: unknown) => {
      const request = validate(requestSchema, message, "the extension's request");
      if (request.type === 'attach') {
        const session = this.pages.pageSessions.withToken(request.token);
        if (session?.tenantId !== EXTENSION_TENANT || session.origin !== request.origin)
          return close('The pairing has ended.');
        sessionId = session.id;
        return this.pages.sockets.adopt(channel, session);
      }
      const { session, token } = await this.pair(request, gone.signal);
      sessionId = session.id;
      tell({ type: 'paired', token });
    };
    const agents = this.needs.agents.all().filter(({ guest }) => !guest);
    tell({
      type: 'ready',
      agents: agents.map(({ id, name, workspace }) => ({ id, name, workspace: workspace?.root })),
    });
    return (message) =>
      toPage ? toPage(message) : void begin(message).catch((error: unknown) => close(messageOf(error)));
  };

  private async pair(request: PairRequest, signal: AbortSignal) {
    const { agents, redactor } = this.needs;
    const { origin, offers, agentId, readsContent } = request;
    const { name, guest, workspace } = agents.get(agentId);
    if (guest) throw new ReinsError('PAIRING_FAILED', 'A guest has the page that it claimed, and no other.');
    const title = redactor.maskFor()(request.title) || new URL(origin).host;
    const { decision } = await this.ask({
      card: {
        id: randomId(),
        agent: name,
        scope: origin,
        summary: `work in a browser tab at ${origin}`,
        reason:
          'The browser extension asks to pair this tab. Approve only if you have just chosen Pair there.',
      },
      preview: previewOf({ ...request, title }, workspace?.root),
      asker: 'browser extension',
      signal,
    });
    const { outcome, comment, choice, ...by } = decision;
    if (outcome === 'denied') throw new ReinsError('REVIEWER_DENIED', 'The pairing was denied in Reins.');
    // The agent may have been revoked while the card waited.
    const agent = agents.get(agentId);
    const made = this.pages.pageSessions.createLocal(origin, title, offers, EXTENSION_TENANT);
    await this.pages.retireEarlier(
      this.pages.pairings.pairPage(made.session, agent, { readsContent }, by),
      by,
    );
    return made;
  }

  private endSession(id = ''): void {
    const session = this.pages.pageSessions.find(id);
    if (session?.tenantId === EXTENSION_TENANT) this.pages.pageSessions.end(session, 'revoked');
  }
}

function previewOf({ origin, title, offers }: PairRequest, workspace = 'none'): Block[] {
  const rows: [string, string][] = [
    ['Site', origin],
    ['The tab calls itself', title],
    ["The agent's workspace", workspace],
    ['It acts as', 'whoever is signed in there, for 8 hours or until the tab closes'],
  ];
  const scope = CAPABILITY_EFFECTS.flatMap((effect): Block[] => {
    const lines = offers
      .filter((offer) => offer.effect === effect)
      .map(({ id, description }) => (description ? `${id}: ${description.replace(/\s+/g, ' ')}` : id));
    return lines.length > 0
      ? [{ kind: 'code', label: `It may use (${effect})`, text: lines.join('\n') }]
      : [];
  });
  return [{ kind: 'facts', rows }, ...scope];
}
