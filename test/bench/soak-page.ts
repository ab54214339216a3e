import { WebSocket } from 'ws';

const ORIGIN = 'http://localhost:5173';

/** A page with one capability, which notes each time that it runs. */
export class SoakPage {
  ran: string[] = [];
  /** What it adds to each result. */
  answer = {};
  session;
  socket;

  static async pair(server, agentId: string): Promise<SoakPage> {
    const headers = { origin: ORIGIN, 'content-type': 'application/json' };
    const post = async (path, body) =>
      (await fetch(server.baseUrl + path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
    const page = new SoakPage();
    page.session = await post('/v1/local/page-sessions', { offers: [{ id: 'add' }] });
    await page.connect();
    await server.api('pairPage', {
      code: (await post('/v1/pairings', { pageToken: page.session.token })).code,
      agentId,
    });
    return page;
  }

  /** Drops the connection, or makes one if there is none. */
  stir(drop: boolean): void {
    if (drop) this.socket.terminate();
    else if (this.socket.readyState === WebSocket.CLOSED) void this.connect();
  }

  connect(): Promise<void> {
    const socket = (this.socket = new WebSocket(`${this.session.surfaceUrl}?token=${this.session.token}`, {
      origin: ORIGIN,
    }));
    const send = (message) => socket.send(JSON.stringify(message));
    socket.on('error', () => {}).on('open', () => send({ type: 'hello', protocol: 'pling.bridge/0.1' }));
    return new Promise((greeted) =>
      socket.on('message', (data) => {
        const { type, request, requestId } = JSON.parse(data);
        if (type === 'hello_ack') greeted();
        if (type !== 'request') return;
        if (request.method === 'invoke') this.ran.push(request.input.mark);
        send({
          type: 'response',
          requestId,
          response: { ok: true, result: { ...this.answer, capabilities: [{ id: 'add', effect: 'write' }] } },
        });
      }),
    );
  }
}
