import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { messageOf, ReinsError, systemCode } from '../../../../shared/errors';
import { SECOND } from '../../../../shared/limits';
import { authoritiesOf } from '../../../base/net/authorities';
import { canonicalHost, isLoopback } from '../../../base/net/hosts';
import { readBody } from '../../../base/net/read-body';
import { proxyFor, throughProxy } from '../../../platform/user-proxy';

/** For each step of reaching a hub, and for each answer that it owes. */
export const PATIENCE_MS = 30 * SECOND;

type Env = NodeJS.ProcessEnv;

/** A connection to the hub, through the user's proxy. Only one to this machine goes without TLS. */
export async function dial(origin: string, env: Env): Promise<Socket> {
  const { protocol, hostname, port: given } = new URL(origin);
  const host = canonicalHost(hostname) ?? hostname;
  const isSecure = protocol === 'https:';
  if (!isSecure && !isLoopback(host))
    throw new ReinsError('INVALID_PARAMS', `${origin} is not https, which a hub on another machine must be.`);
  const port = Number(given || (isSecure ? 443 : 80));
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let socket: Socket | undefined;
  try {
    const proxy = proxyFor(env, host, port, 'tunnel');
    if (proxy) ({ socket } = await throughProxy(proxy, host, port, 'tunnel', signal));
    else await once((socket = connect({ host, port, noDelay: true })), 'connect', { signal });
    if (!isSecure) return socket;
    socket = connectSecurely({
      socket,
      host,
      servername: isIP(host) ? undefined : host,
      ca: authoritiesOf(env),
    });
    await once(socket, 'secureConnect', { signal });
    return socket;
  } catch (error) {
    socket?.destroy();
    throw unreachable(origin, error);
  }
}

/** One request on a connection of its own. It follows no redirect. */
export async function ask(url: URL, env: Env, mostBytes: number, json?: object) {
  const socket = await dial(url.origin, env);
  const asking = request({
    createConnection: () => socket,
    method: json ? 'POST' : 'GET',
    path: url.pathname,
    headers: { host: url.host, ...(json && { 'content-type': 'application/json' }) },
  });
  socket.setTimeout(PATIENCE_MS, () => asking.destroy(new Error('it stopped answering')));
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      asking.on('response', resolve).on('error', reject).end(JSON.stringify(json));
    });
    return { status: response.statusCode, ...(await readBody(response, mostBytes)) };
  } catch (error) {
    throw unreachable(url.origin, error);
  } finally {
    socket.destroy();
  }
}

export function unreachable(origin: string, error: unknown): ReinsError {
  const code = systemCode(error) ?? '';
  const cause = code === 'ABORT_ERR' ? 'it did not answer in time' : messageOf(error) || code;
  const advice = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET)/.test(code)
    ? " If your team has a certificate authority of its own, name its file in Reins' NODE_EXTRA_CA_CERTS."
    : '';
  return new ReinsError('NETWORK_ERROR', `${origin} is not in reach: ${cause.replace(/\.$/, '')}.${advice}`);
}
