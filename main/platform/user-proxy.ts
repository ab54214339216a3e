import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect as connectSecurely } from 'node:tls';
import { isLoopback } from '../base/net/hosts';
import type { Route } from './sandbox/back-end';

/** The proxy that the user's environment names for a connection, as curl would choose it. */
export function proxyFor(
  env: NodeJS.ProcessEnv,
  host: string,
  port: number,
  use: 'tunnel' | 'request',
): URL | undefined {
  const setting = (name: string) => env[name] || env[name.toUpperCase()];
  const named = setting(use === 'tunnel' ? 'https_proxy' : 'http_proxy') || setting('all_proxy');
  const exempts = (entry: string) => {
    const [, name = '', only = String(port)] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
    return entry === '*' || (only === String(port) && (host === name || host.endsWith(`.${name}`)));
  };
  if (
    !named ||
    isLoopback(host) ||
    setting('no_proxy')
      ?.split(/[\s,]+/)
      .some(exempts)
  )
    return undefined;
  const url = URL.parse(named.includes('://') ? named : `http://${named}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("The proxy in Reins' environment is not an HTTP proxy.");
  return url;
}

/** The proxy's password is added here, so a command never sees it. */
export async function throughProxy(
  proxy: URL,
  host: string,
  port: number,
  use: 'tunnel' | 'request',
  signal?: AbortSignal,
): Promise<Route> {
  // A `%` that starts no escape stands for itself, as it does for curl.
  const login = unescape(`${proxy.username}:${proxy.password}`);
  const headers: Record<string, string> = proxy.username
    ? { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }
    : {};
  const socket = await connectTo(proxy, signal);
  if (use === 'request') return { socket, proxyHeaders: headers };

  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const asking = request({
    createConnection: () => socket,
    signal,
    method: 'CONNECT',
    path,
    headers: { ...headers, host: path },
  });
  const [{ statusCode }, head] = await new Promise<[IncomingMessage, Buffer]>((resolve, reject) => {
    asking
      .on('connect', (answer, _socket, rest) => resolve([answer, rest]))
      .on('error', reject)
      .end();
  });
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`Your proxy answered ${statusCode} for ${path}.`);
  }
  socket.unshift(head);
  return { socket };
}

async function connectTo({ protocol, hostname, port }: URL, signal?: AbortSignal): Promise<Socket> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket =
    protocol === 'https:'
      ? connectSecurely({ host, port: Number(port || 443), servername: isIP(host) ? undefined : host })
      : connect({ host, port: Number(port || 80) });
  await once(socket, protocol === 'https:' ? 'secureConnect' : 'connect', { signal }).catch(
    (error: unknown) => {
      socket.destroy();
      throw error;
    },
  );
  return socket;
}
