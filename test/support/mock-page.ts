import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';

export const ORIGIN = 'http://localhost:5173';
export const ADMIN_TOKEN = 'admin-token-for-tests';
export const TENANTS = JSON.stringify({ tenants: [{ id: 'demo', displayName: 'Todo', origins: [ORIGIN] }] });
export const SCOPE = ['add_task', 'delete@', 'count', 'wipe'];

export async function post(url: string, body: unknown, headers = {}) {
  const request = {
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json', ...headers },
  };
  const response = await fetch(url, request);
  return { status: response.status, ...(await response.json()) };
}

/** What a back end does for its signed-in user. The gateway must be configured with `TENANTS`. */
export const backEndSession = (baseUrl: string, more = {}) =>
  post(
    `${baseUrl}/v1/page-sessions`,
    { tenantId: 'demo', userId: 'user-1', scope: SCOPE, ...more },
    { authorization: `Bearer ${ADMIN_TOKEN}` },
  );

/** What a page with no back end does. */
export function localSession(baseUrl: string, title = 'Todo') {
  const effects = { add_task: 'write', count: 'read' };
  const offers = SCOPE.map((id) => ({
    id,
    description: `The ${id} action`,
    effect: effects[id] ?? 'destructive',
  }));
  return post(`${baseUrl}/v1/local/page-sessions`, { title, offers }, { origin: ORIGIN });
}

export function openSocket(session, origin = ORIGIN) {
  const socket = new WebSocket(`${session.surfaceUrl}?token=${session.token}`, { origin });
  onTestFinished(() => socket.on('error', () => {}).terminate());
  return socket;
}

/**
 * A page that speaks Pling's protocol as its own pages do: it folds `delete` only while two or more rows are left,
 * prompts for it and cannot withdraw a prompt (answer with `page.prompts.shift()(true)`). `wipe` is destructive and does not prompt.
 */
export async function mockPage(
  session,
  tasks = new Map([
    ['t1', 'Buy milk'],
    ['t2', 'Walk'],
  ]),
) {
  const socket = openSocket(session);
  const send = (message) => socket.send(JSON.stringify(message));
  const page = {
    socket,
    send,
    tasks,
    received: [],
    invoked: [],
    prompts: [],
    /** What it says of asking, by capability. */
    approvals: {},
    /** While set, invokes get no answer. */
    silent: false,
    closed: new Promise((resolve) => socket.on('close', resolve)),
    askForCode: () => post(session.pairingUrl, { pageToken: session.token }, { origin: ORIGIN }),
    code: async () => (await page.askForCode()).code,
  };

  const describe = () => {
    const remove = { description: 'Delete a task', effect: 'destructive', approval: 'always' };
    const removals =
      tasks.size > 1
        ? [{ id: 'delete', ...remove, record: { param: 'record', total: tasks.size } }]
        : [...tasks.keys()].map((id) => ({
            id: `delete@${id}`,
            ...remove,
            description: `Delete ${tasks.get(id)}`,
          }));
    const others = Object.entries({ add_task: 'write', count: 'read', wipe: 'destructive' }).map(
      ([id, effect]) => ({ id, effect, approval: page.approvals[id] }),
    );
    const scope = page.received.findLast(({ type }) => type === 'agent_session')?.session.scope;
    const records = [...tasks].map(([id, label]) => ({ id, label, fields: {} }));
    return {
      protocol: 'pling.surface/0.1',
      // It knows no wildcard.
      capabilities: scope?.includes('*') ? [] : [...others, ...removals],
      context: { records, state: {} },
    };
  };
  const invoke = async ({ id, capability, input }) => {
    if (capability === 'add_task') tasks.set(`n${page.invoked.length}`, input.title);
    if (capability === 'wipe') tasks.clear();
    if (capability.startsWith('delete')) {
      const record = input.record ?? capability.split('@')[1];
      if (!tasks.has(record)) return { error: { code: 'ACTION_NOT_FOUND', message: 'No such task' } };
      send({
        type: 'approval_pending',
        requestId: id,
        approval: { description: 'Delete?', args: input, kind: 'danger', expiresAt: Date.now() + 120_000 },
      });
      if (!(await new Promise((resolve) => page.prompts.push(resolve))))
        return { error: { code: 'PERMISSION_DENIED', message: `Kept ${tasks.get(record)}` } };
      const title = tasks.get(record);
      tasks.delete(record);
      return {
        result: { ok: true, action: { id: capability, description: `Delete ${title}` }, data: { title } },
      };
    }
    return { result: { ok: true, action: { id: capability }, data: { count: tasks.size } } };
  };

  const greeted = Promise.withResolvers();
  socket.on('message', async (data) => {
    const message = JSON.parse(String(data));
    page.received.push(message);
    if (message.type === 'hello_ack') greeted.resolve();
    if (message.type !== 'request') return;
    const { request, requestId } = message;
    if (request.method === 'invoke' && page.invoked.push(request) && page.silent) return;
    const result = request.method === 'describe' ? describe() : await invoke(request);
    send({
      type: 'response',
      requestId,
      response: { protocol: request.protocol, id: request.id, ok: true, result },
    });
  });
  await once(socket, 'open');
  send({ type: 'hello', protocol: 'pling.bridge/0.1', app: {} });
  await greeted.promise;
  return page;
}

/** Another gateway, which answers each request with `{ status, headers, body }`. */
export async function fakeGateway(answer) {
  const server = createServer(async (request, response) => {
    const {
      status = 200,
      headers,
      body,
    } = answer(request, request.method === 'POST' ? await json(request) : {});
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
