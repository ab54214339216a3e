import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { goneSignal, HttpServer } from './http.ts';

test('a client that went while its request was being read counts as gone', async () => {
  const server = new HttpServer(undefined);
  onTestFinished(() => server.close());
  const seen = Promise.withResolvers();
  server.routes.get('/', async (c) => {
    sent.destroy();
    await once(c.env.outgoing, 'close');
    seen.resolve(goneSignal(c).aborted);
    return new Response(null);
  });
  await server.listen(0);
  const sent = request(server.baseUrl).on('error', () => {});
  sent.end();
  expect(await seen.promise).toBe(true);
});
