import { BRIDGE, CLOSE, type GatewayMessage } from '../shared/surface/protocol.js';
import type { Capabilities } from './capabilities.js';
import { messageOf } from './errors.js';
import {
  keepSession,
  keptSession,
  requestCode,
  requestSession,
  revokeAgent,
  type Session,
  whyUnreachable,
} from './gateway.js';
import type { Surface } from './surface.js';
import type { PageOptions, PageStatus } from './types.js';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;
const HELLO_MS = 15_000;
const ENDINGS: Partial<Record<number, string>> = {
  [CLOSE.replaced]: 'Another tab has taken over this pairing.',
  [CLOSE.revoked]: 'This pairing has ended.',
  [CLOSE.expired]: 'This pairing has expired.',
};

/** The page's session and its socket. It reaches no gateway until the user has asked to pair in this tab. */
export class Connection {
  status: PageStatus = { connection: 'off' };
  private readonly listeners = new Set<(status: PageStatus) => void>();
  private session?: Session;
  private offered?: string;
  private socket?: WebSocket;
  private gatewayAsks = false;
  private failures = 0;
  private retry?: ReturnType<typeof setTimeout>;
  private pairing?: Promise<void>;
  private closed = false;

  constructor(
    private readonly options: PageOptions,
    private readonly capabilities: Capabilities,
    private readonly surface: Surface,
  ) {
    const kept = keptSession(options);
    if (kept) this.connect(kept);
    const hold = (held: boolean) => this.session && keepSession(options, this.session, held);
    addEventListener('pagehide', () => hold(false));
    addEventListener('pageshow', () => hold(true));
  }

  subscribe(listener: (status: PageStatus) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  pair(): Promise<void> {
    return (this.pairing ??= this.showCode()
      .catch((error: unknown) => this.update({ problem: messageOf(error) }))
      .finally(() => (this.pairing = undefined)));
  }

  async revoke(): Promise<void> {
    const { session } = this;
    const { agent } = this.status;
    // With the gateway out of reach, dropping the session leaves the agent no way back to this page.
    if (this.status.connection === 'connecting') return this.end();
    if (!session || !agent) return;
    this.surface.cancel();
    this.update({ agent: undefined });
    await revokeAgent(session, agent.sessionId).catch(() => this.session === session && this.end());
  }

  async close(): Promise<void> {
    this.closed = true;
    const revoked = this.revoke();
    this.end();
    await revoked;
  }

  private async showCode(): Promise<void> {
    if (this.closed || this.status.agent) return;
    this.update({ pairing: undefined, problem: undefined });
    const offers = this.capabilities.offers();
    const offered = JSON.stringify(offers);
    // A session's scope is fixed, so one made before the declarations changed will not do.
    if (this.status.connection !== 'connected' || offered !== this.offered) {
      await this.start(await requestSession(this.options, offers));
      this.offered = offered;
    }
    if (this.session) this.update({ pairing: await requestCode(this.session) });
  }

  /** Resolves once the gateway has said hello. */
  private async start(session: Session): Promise<void> {
    if (this.closed) return;
    this.end();
    this.connect(session);
    const { socket } = this;
    if (!socket) return;
    await new Promise<void>((resolve) => {
      const stop = this.subscribe(({ connection }) => {
        if (connection === 'connecting' && this.socket === socket) return;
        stop();
        resolve();
      });
    });
    if (this.status.connection === 'connected') return;
    this.end();
    throw new Error(await whyUnreachable(session.surfaceUrl));
  }

  private connect(session: Session): void {
    if (session.expiresAt <= Date.now()) return this.end(ENDINGS[CLOSE.expired]);
    const url = new URL(session.surfaceUrl);
    url.searchParams.set('token', session.token);
    const socket = new WebSocket(url);
    this.session = session;
    keepSession(this.options, session);
    this.socket = socket;
    this.retry = setTimeout(() => socket.close(), HELLO_MS);
    const send = (message: object) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    };
    socket.onopen = () =>
      send({ type: 'hello', protocol: BRIDGE, app: this.options.title ?? document.title });
    socket.onmessage = ({ data }: MessageEvent<string>) =>
      this.receive(JSON.parse(data) as GatewayMessage, send);
    socket.onclose = ({ code }) => (ENDINGS[code] ? this.end(ENDINGS[code]) : this.reconnect(session));
    this.update({ connection: 'connecting' });
  }

  private receive(message: GatewayMessage, send: (message: object) => void): void {
    const { agent } = this.status;
    switch (message.type) {
      case 'hello_ack':
        clearTimeout(this.retry);
        this.failures = 0;
        this.gatewayAsks = message.approvals === true;
        return this.update({ connection: 'connected', problem: undefined });
      case 'agent_session': {
        const opened = message.action === 'opened';
        const same = message.session.sessionId === agent?.sessionId;
        if (!opened && !same) return;
        if (!opened || !same) this.surface.cancel();
        return this.update({ agent: opened ? message.session : undefined, pairing: undefined });
      }
      case 'request':
        return void this.surface.answer(message.requestId, message.request, {
          agent,
          gatewayAsks: this.gatewayAsks,
          send,
        });
      case 'cancel':
        return this.surface.cancel(message.requestId);
    }
  }

  private reconnect(session: Session): void {
    this.hangUp();
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS);
    this.retry = setTimeout(() => this.connect(session), wait * (1 - Math.random() / 4));
    this.update({ connection: 'connecting', agent: undefined, pairing: undefined });
    if (this.failures < 3) return;
    void whyUnreachable(session.surfaceUrl).then((problem) => {
      if (this.status.connection === 'connecting') this.update({ problem });
    });
  }

  private end(problem?: string): void {
    this.hangUp();
    this.session = undefined;
    this.failures = 0;
    keepSession(this.options, undefined);
    this.update({ connection: 'off', agent: undefined, pairing: undefined, problem });
  }

  private hangUp(): void {
    clearTimeout(this.retry);
    this.surface.cancel();
    this.gatewayAsks = false;
    if (!this.socket) return;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close(1000);
    this.socket = undefined;
  }

  private update(change: Partial<PageStatus>): void {
    this.status = { ...this.status, ...change };
    for (const listener of this.listeners) listener(this.status);
  }
}
