import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { isPrivate } from '../../../base/net/hosts';
import { pinnedTo } from '../../../base/net/resolve';

const MOST_HOSTS = 64;

/** Rejects, with the reason, unless the command may connect there. */
export type AskHost = (host: string, port: number) => Promise<void>;

/** Makes the connections of one confined command, asking once about each host. */
export class Egress {
  private readonly answers = new Map<string, Promise<void>>();

  constructor(private readonly ask: AskHost) {}

  /** `host` is canonical. */
  async dial(host: string, port: number): Promise<Socket> {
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
