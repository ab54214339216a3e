import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { todoApi, type TodoSettings } from '../../../page/todo/back-end';

/** Serves the Todo demo on a free loopback port, so that it has an origin of its own. */
export async function serveTodo(buildFolder: string, settings: TodoSettings) {
  const app = new Hono();
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}`;

  const gateway = new URL(settings.gateway?.url ?? settings.reinsUrl).origin;
  const policy = [
    "default-src 'self'",
    `connect-src 'self' ${gateway} ${gateway.replace('http', 'ws')}`,
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  app.use(async (c, next) => {
    if (c.req.header('host') !== host || (c.req.header('origin') ?? url) !== url)
      return c.json({ message: `Open ${url} instead.` }, 403);
    c.header('content-security-policy', policy);
    await next();
  });
  app.route('/api', todoApi(settings));
  app.use(serveStatic({ root: join(buildFolder, 'page', 'todo') }));

  return {
    url,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
