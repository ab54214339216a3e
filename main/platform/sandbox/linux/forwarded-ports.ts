import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import type { Clock } from '../../../../shared/clock';
import type { ForwardedPort, PortForwarding } from '../back-end';
import { splice } from '../proxy';
import type { Inside, Listener } from './inside';
import { PROXY_PORTS } from './network';

const LOOK_EVERY_MS = 500;
const MOST_PORTS = 16;

/** A session has a network of its own. This offers the ports that one command listens on there on the user's loopback. */
export class ForwardedPorts implements PortForwarding {
  private readonly servers = new Map<number, Server>();
  /** The sockets of the session's other commands. */
  private others = new Set<string>();
  private looking = Promise.resolve();
  private cancel = () => {};
  private closed = false;

  constructor(
    private readonly inside: Inside,
    private readonly clock: Clock,
    private readonly onPort: (port: number) => void,
  ) {
    this.lookLater();
  }

  async list(): Promise<ForwardedPort[]> {
    await (this.looking = this.looking.then(() => this.look()));
    return [...this.servers].flatMap(([port, server]) => {
      const address = server.address();
      return address && typeof address === 'object' ? [{ port, host_port: address.port }] : [];
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.cancel();
    await this.list();
  }

  private lookLater(): void {
    if (this.closed) return;
    this.cancel = this.clock.after(LOOK_EVERY_MS, () => void this.list().then(() => this.lookLater()));
  }

  private async look(): Promise<void> {
    const listening = this.closed ? new Map<number, Listener>() : await this.inside.listening();
    this.others = new Set(
      [...listening.values()].map(({ inode }) => inode).filter((inode) => this.others.has(inode)),
    );
    for (const [port, server] of this.servers) {
      if (listening.has(port)) continue;
      server.close();
      this.servers.delete(port);
    }
    for (const [port, listener] of listening) {
      const isProxy = port >= PROXY_PORTS.first && port <= PROXY_PORTS.last;
      if (isProxy || this.servers.has(port) || this.others.has(listener.inode)) continue;
      if (!(await this.inside.holds(listener))) {
        this.others.add(listener.inode);
        continue;
      }
      this.onPort(port);
      if (this.servers.size < MOST_PORTS) await this.forward(listener.address, port);
    }
  }

  private async forward(address: string, port: number): Promise<void> {
    const server = createServer((client) => {
      client.on('error', () => client.destroy());
      this.inside.connect(address, port).then(
        (socket) => (client.destroyed ? socket.destroy() : splice(client, socket)),
        () => client.destroy(),
      );
    });
    server.maxConnections = 256;
    const listen = (on: number) => once(server.listen(on, '127.0.0.1'), 'listening');
    await listen(port)
      .catch(() => listen(0))
      .then(
        () => this.servers.set(port, server),
        // It is tried again at the next look.
        () => server.close(),
      );
  }
}
