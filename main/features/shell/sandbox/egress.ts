import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { canonicalHost, isLoopback, isPrivate } from '../../../base/net/hosts';
import { pinnedTo } from '../../../base/net/resolve';
import { type Inside, listeningPorts } from './inside';

const MOST_HOSTS = 64;

/** Rejects, with the reason, unless the command may connect there. */
export type AskHost = (host: string, port: number) => Promise<void>;

/** Makes the connections of one confined command, asking once about each host. */
export class Egress {
  private readonly answers = new Map<string, Promise<void>>();

  constructor(
    private readonly ask: AskHost,
    private readonly inside: Inside,
  ) {}

  async dial(written: string, port: number): Promise<Socket> {
    const host = canonicalHost(written);
    if (!host) throw new Error(`${written} is not a host name or an address.`);
    if (isLoopback(host)) {
      // A test's own server is inside the sandbox, and needs no leave. Nor is a closed port worth a question.
      const address = (await this.inside.listening()).get(port);
      if (address) return this.inside.connect(address, port);
      if (!(await listeningPorts('self')).has(port)) throw new Error(`Nothing listens on port ${port}.`);
    }
    await this.permit(host, port);

    const socket = connect({
      host,
      port,
      ...(await pinnedTo(host, (address) => this.permit(address, port))),
    });
    await once(socket, 'connect');
    return socket;
  }

  /** On a private host, each port is another service. */
  private permit(host: string, port: number): Promise<void> {
    const key = isPrivate(host) ? `${host} ${port}` : host;
    let answer = this.answers.get(key);
    if (answer) return answer;
    if (this.answers.size >= MOST_HOSTS) throw new Error(`A command may ask for ${MOST_HOSTS} hosts.`);
    this.answers.set(key, (answer = this.ask(host, port)));
    return answer;
  }
}
