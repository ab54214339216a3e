import { once } from 'node:events';
import { connect } from 'node:net';
import { messageOf } from '../../../../shared/errors';
import { isPrivate } from '../../../base/net/hosts';
import { pinnedTo } from '../../../base/net/resolve';
import { type Route, Unreachable } from '../../../platform/sandbox/back-end';
import { proxyFor, throughProxy } from '../../../platform/user-proxy';

const MOST_HOSTS = 64;

/** Rejects, with the reason, unless the command may connect there. */
export type AskHost = (host: string, port: number) => Promise<void>;

/** Makes the connections of one confined command, asking once about each host. */
export class Egress {
  private readonly answers = new Map<string, Promise<void>>();

  constructor(
    private readonly ask: AskHost,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** `host` is canonical. */
  async dial(host: string, port: number, use: 'tunnel' | 'request'): Promise<Route> {
    await this.permit(host, port);
    const proxy = proxyFor(this.env, host, port, use);
    // Where a proxy is needed, the name may be known to it alone.
    if (proxy) return throughProxy(proxy, host, port, use);

    const socket = connect({
      host,
      port,
      ...(await pinnedTo(host, (address) => this.permit(address, port))),
    });
    await once(socket, 'connect').catch((error: unknown) => {
      throw new Unreachable(messageOf(error));
    });
    return { socket };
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
