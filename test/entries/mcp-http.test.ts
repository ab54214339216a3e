import { expect, test } from 'vitest';
import { startReins } from '../support/plane.ts';

const rpc = (id, method, params = {}) => ({ jsonrpc: '2.0', id, method, params });
const callOf = (id, name, args, _meta = {}) => rpc(id, 'tools/call', { name, arguments: args, _meta });
const eventsIn = (text) => [...text.matchAll(/^data: (.+)$/gm)].map(([, data]) => JSON.parse(data));

async function rawClient() {
  const { baseUrl, tokenFor, person } = await startReins({ holdMs: 60_000 });
  const headers = {
    authorization: `Bearer ${await tokenFor('coder')}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json; charset=utf-8',
  };
  const send = (method, body = undefined, more = {}) =>
    fetch(`${baseUrl}/mcp`, { method, body: JSON.stringify(body), headers: { ...headers, ...more } });
  const clientInfo = { name: 'raw', version: '1' };
  const initialize = rpc(0, 'initialize', { protocolVersion: '2025-03-26', capabilities: {}, clientInfo });
  headers['mcp-session-id'] = (await send('POST', initialize)).headers.get('mcp-session-id');
  return { send, initialize, person };
}

test('MCP over HTTP answers at once in JSON, streams what is held, and refuses what the protocol does', async () => {
  const { send, initialize, person } = await rawClient();
  const read = await send('POST', callOf(1, 'read_file', { path: 'README.md' }));
  expect(await read.json()).toMatchObject({ id: 1, result: { structuredContent: { status: 'ok' } } });
  const batch = await send('POST', [rpc(2, 'ping'), rpc(3, 'ping')]);
  expect(eventsIn(await batch.text()).map(({ id }) => id)).toEqual([2, 3]);

  const write = (id, meta) =>
    send('POST', callOf(id, 'write_file', { path: `${id}.txt`, content: '' }, meta));
  const approved = await write(4, { progressToken: 'p' });
  const [card] = await person.api('approvals');
  await person.api('decide', { id: card.id, outcome: 'approved' });
  const events = eventsIn(await approved.text());
  expect([events[0], events.at(-1)]).toMatchObject([
    { method: 'notifications/progress' },
    { id: 4, result: { structuredContent: { status: 'ok' } } },
  ]);

  // It has nothing to tell, and gets its headers all the same.
  const cancelled = await write(5, {});
  expect(cancelled.headers.get('content-type')).toBe('text/event-stream');
  expect((await send('POST', rpc(undefined, 'notifications/cancelled', { requestId: 5 }))).status).toBe(202);
  expect(eventsIn(await cancelled.text())).toEqual([]);
  await expect.poll(() => person.api('approvals')).toEqual([]);

  const listening = await send('GET');
  const refused = await Promise.all([
    send('GET'),
    send('PUT'),
    send('POST', initialize),
    send('POST', { id: 6 }),
    send('POST', []),
    send('POST', rpc(6, 'ping'), { accept: 'application/json' }),
    send('POST', rpc(6, 'ping'), { 'content-type': 'text/plain' }),
    send('POST', rpc(6, 'ping'), { 'mcp-protocol-version': '1999-01-01' }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([409, 405, 400, 400, 400, 406, 415, 400]);

  expect((await send('DELETE')).status).toBe(200);
  await listening.text();
  expect((await send('POST', rpc(7, 'ping'))).status).toBe(404);
});

test('requests that share an id each get their own answer, and the id 0 can be cancelled', async () => {
  const { send, person } = await rawClient();
  const write = (id, path) =>
    send('POST', callOf(id, 'write_file', { path, content: '' }, { progressToken: path }));
  const answerTo = async (response) => eventsIn(await response.text()).at(-1);
  const [first, second] = [await write(1, 'first'), await write(1, 'second')];
  for (const { id } of await person.api('approvals')) await person.api('decide', { id, outcome: 'approved' });
  expect([await answerTo(first), await answerTo(second)]).toMatchObject(
    ['first', 'second'].map((path) => ({ id: 1, result: { structuredContent: { path } } })),
  );

  await write(0, 'third');
  await expect.poll(() => person.api('approvals')).toHaveLength(1);
  await send('POST', rpc(undefined, 'notifications/cancelled', { requestId: 0 }));
  await expect.poll(() => person.api('approvals')).toEqual([]);
});
